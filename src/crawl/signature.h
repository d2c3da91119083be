/*
 * What tells whether two URLs got one same answer, though it shows a clock or a request's id.
 *
 * The words that could be such a thing are kept apart from the rest, since they could as well be a record's
 * number. Only a second request shows which they are.
 */
#pragma once

#include "model/document.h"

enum {
    MAX_SIGNATURE_VALUES = 16 /* those after them count as words */
};

struct signature {
    uint64_t shape;                        /* of the words in order, with a gap for each value */
    uint32_t values[MAX_SIGNATURE_VALUES]; /* of the words that have digits or look random */
};

/* A bit for each value. */
typedef uint32_t value_set;

/* Adds the words of `text`, which white space and '&' separate. Times of day, and `now` in digits, are left
 * out. */
void signature_add_words(struct signature *signature, str text, int64_t now);
/* Appends `text` without the places where it quotes `url`, whole or from its path on, escaped or not. */
void signature_drop_address(struct buf *out, str text, const struct url *url);
value_set signature_differences(const struct signature *a, const struct signature *b);
uint64_t signature_hash(const struct signature *signature, value_set ignored);

/* Of a page's links, and of its source without what may be a token or a number. Never 0. */
uint64_t signature_of_markup(const struct document *document, str source);
