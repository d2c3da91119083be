/* Input: a file of any format. The seeds' archives are not compressed, so that mutations reach their XML. */
#include "documents/documents.h"
#include "base/log.h"
#include "base/utf8.h"
#include "support/fuzz.h"

void fuzz(struct arena *arena, str input)
{
    /* Other people's tools are not ours to fuzz. */
    setenv("PATH", "", 1);
    log_set_level(LOG_ERROR);
    struct url url = fuzz_url(arena, S("https://wiki.example.org/download"));
    struct body body = {.size = input.len};
    buf_add(&body.memory, input);
    struct file file = {.url = &url, .body = &body, .is_memory_limited = true};
    struct document document = {0};
    struct conversion conversion = documents_convert(arena, &file, documents_sniff(&file), &document);
    REQUIRE((conversion.result == CONVERSION_DONE) == (document.text.markdown.len > 0));
    REQUIRE(conversion.result != CONVERSION_UNREADABLE || conversion.problem.len);
    REQUIRE(utf8_is_valid(document.text.markdown) && utf8_is_valid(document.text.title));
    REQUIRE(fuzz_is_one_line(document.text.title));
    body_release(&body);
}
