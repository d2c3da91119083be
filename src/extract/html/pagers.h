/* Notices a list whose further pages only a script or a POST reaches. */
#pragma once

#include "extract/source.h"

/* Zeroed, it is ready. */
struct pager_reader {
    bool is_in_post_form;
    bool has_page_field, asks_for_input; /* of that form, so far */
    bool accepts_next;                   /* "Next" counts as the label, and not only "2" */
    bool accepts_more;                   /* so does "Load more" */
    bool posts;                          /* the control whose label is being read */
    bool is_in_page_menu;                /* a select that posts the number of a page */
    unsigned tokens_left; /* that may still hold the label of a control which could turn the page */
};

/* For the start tag of an anchor, form, button or input that gave no link. */
void pager_read_control(struct pager_reader *pager, struct source *source, const struct token *tag,
                        str attributes);
/* For each <select> and its end tag. */
void pager_read_select(struct pager_reader *pager, const struct token *tag, str attributes);
/* For an option that gave no link. */
void pager_read_option(struct pager_reader *pager);
/* For each token, while `tokens_left`. */
void pager_read_label(struct pager_reader *pager, struct source *source, const struct token *token);
