/* PDF, by pdftotext. */
#include "documents/readers_private.h"
#include "documents/tool_private.h"

enum {
    TRAILER_SIZE = 64 << 10
};

/* The key stands in a trailer, which a linearized file has at its start. */
static bool is_encrypted(str pdf)
{
    return str_find(str_head(pdf, TRAILER_SIZE), S("/Encrypt")) != STR_NONE ||
           str_find(str_skip(pdf, pdf.len - MIN(pdf.len, TRAILER_SIZE)), S("/Encrypt")) != STR_NONE;
}

/* The output is an HTML head, and then the text in a <pre>, where nothing is escaped. */
static void read_output(struct draft *draft, str output)
{
    size_t start = str_find(output, S("<pre>"));
    if (start != STR_NONE) {
        draft_page(draft, S("text/html; charset=utf-8"), str_head(output, start));
        output = str_skip(output, start + strlen("<pre>"));
    }
    str end = S("</pre>\n</body>\n</html>\n");
    draft_plain_text(draft, str_ends(output, end) ? str_head(output, output.len - end.len) : output);
}

void read_pdf(struct draft *draft, const struct body *body)
{
    struct buf output = {0};
    size_t room = draft->room;
    if (tool_run(draft, TOOL_PDFTOTEXT, body, &output))
        read_output(draft, buf_str(&output));
    else
        draft_refuse(draft, is_encrypted(buf_str(&body->memory)) ? ENCRYPTED : DAMAGED);
    draft->is_full |= output.len > room;
    buf_release(&output);
}
