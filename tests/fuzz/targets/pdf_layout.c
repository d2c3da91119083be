/* Input: what `pdftotext -bbox-layout` prints, which a hostile file controls. */
#include "base/utf8.h"
#include "documents/pdf_private.h"
#include "support/fuzz.h"

void fuzz(struct arena *arena, str input)
{
    struct url url = fuzz_url(arena, S("https://wiki.example.org/plan.pdf"));
    struct draft draft = {.arena = arena, .url = &url, .conversion.result = CONVERSION_DONE, .room = MIB};
    struct pdf_layout layout = {.room = draft.room};
    struct document document;
    pdf_layout_feed(&layout, input);
    pdf_write(&draft, &layout);
    draft_finish(&draft, &document);
    REQUIRE(utf8_is_valid(document.text.markdown) && utf8_is_valid(document.text.title));
    REQUIRE(fuzz_is_one_line(document.text.title));
    pdf_layout_release(&layout);
    draft_release(&draft);
}
