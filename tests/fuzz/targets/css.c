/* Input: a charset's label on the first line, then a style sheet. */
#include "support/documents.h"

void fuzz(struct arena *arena, str input)
{
    struct url url = fuzz_url(arena, S("https://wiki.example.org/skin/main.css"));
    str label = str_next(&input, '\n');
    struct extract_input sheet = {
        .url = &url,
        .content_type = str_of(arena_printf(arena, "text/css; charset=%.*s", STR_ARG(label))),
        .body = input,
    };
    REQUIRE(extract_checked(arena, &sheet).kind == DOCUMENT_CSS);
    require_faithful_rewriting(arena, sheet);
}
