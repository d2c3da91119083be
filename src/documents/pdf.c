/* PDF, by pdftotext. */
#include "documents/pdf_private.h"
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

static bool take_output(void *layout, str piece)
{
    return pdf_layout_feed(layout, piece);
}

void read_pdf(struct draft *draft, const struct body *body)
{
    struct pdf_layout layout = {.room = draft->room};
    if (tool_stream(draft, TOOL_PDFTOTEXT, body, take_output, &layout))
        pdf_write(draft, &layout);
    else
        draft_refuse(draft, is_encrypted(buf_str(&body->memory)) ? ENCRYPTED : DAMAGED);
    pdf_layout_release(&layout);
}
