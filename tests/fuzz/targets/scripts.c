/* Input: a script. It is also read as a handler, a playlist, a sprite and a Content-Disposition. */
#include "base/utf8.h"
#include "extract/sprite.h"
#include "request/download.h"
#include "support/documents.h"

static void read_as(struct arena *arena, const char *type, const char *before, str text)
{
    struct url url = fuzz_url(arena, S("https://wiki.example.org/docs/page"));
    str body = str_of(arena_printf(arena, "%s%.*s'></script>", before, STR_ARG(text)));
    extract_checked(arena,
                    &(struct extract_input){
                        .url = &url, .content_type = str_of(type), .body = body, .wants = EXTRACT_FORMS});
}

void fuzz(struct arena *arena, str input)
{
    read_as(arena, "text/html", "<script>", input);
    read_as(arena, "text/html", "<a onclick='", input);
    read_as(arena, "text/html", "<select onchange='", input);
    read_as(arena, "text/html", "<iframe srcdoc='", input);
    read_as(arena, "text/javascript", "", input);
    read_as(arena, "audio/mpegurl", "#EXTM3U\n#EXT-X-", input);
    struct sprites sprites = {0};
    sprites_take(&sprites, input, S("a"));
    REQUIRE(str_find_nocase(buf_str(&sprites.markup), S("<script")) == STR_NONE);
    sprites_release(&sprites);
    str name = disposition_file_name(arena, input);
    REQUIRE(utf8_is_valid(name) && str_find_char(name, '/') == STR_NONE);
}
