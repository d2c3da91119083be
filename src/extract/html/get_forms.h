/*
 * A GET form that asks for nothing to be typed is a link: by its button, or by each choice of its one menu.
 * Authors also use forms to keep crawlers from actions, so only one that is known to read is followed.
 */
#pragma once

#include "extract/links.h"

/* Zeroed, it is outside any such form. */
struct get_form {
    bool is_open;
    str action, fields; /* the hidden ones, encoded, each with a '&' after it */
    str menu_name;      /* empty if it has no menu */
    bool menu_reads;
    bool is_doubtful; /* its menu may set a field of a record */
};

/* For each tag with TRAIT_FORM, which the tokenizer has just read. True if it is a new link. */
bool get_form_read(struct get_form *form, struct references *references, const struct tokenizer *tokenizer,
                   const struct token *tag);
