/* Masks a capture on its way to the sinks. Every body and text that is stored passes here. Any thread. */
#pragma once

#include "output/output.h"
#include "request/page.h"

/* Holds the masked copies that a capture points to. Zeroed, it is empty and ready. */
struct masked_capture {
    struct arena arena;
    VEC(struct body *) bodies;
};

/* Points `capture`, which is that of `page`, to masked copies of all that holds a secret. */
bool capture_mask(struct capture *capture, struct page *page, const struct network *network,
                  struct masked_capture *masked, struct error *error);
void masked_capture_release(struct masked_capture *masked);

/* Masks the text that was extracted. A new token in it is then no change of the page. */
void page_mask_text(struct page *page, const struct settings *settings);
