/*
 * The values that must not be written, and one search for all of them in every encoding (escapes.h). Its time
 * depends on the text, and hardly on their number. Any thread may call these.
 */
#pragma once

#include "base/buf.h"
#include "base/placeholder.h"

#define MASK_STARS "***"

enum {
    MIN_MASKED_LENGTH = 8, /* a shorter value cannot be told from ordinary text */
    MIN_TOKEN_LENGTH = 16,
    MAX_TOKEN_LENGTH = 8192,
};

enum mask_kind {
    MASK_OPTION, /* what the user gave may be an ordinary word, so it is masked in messages and headers only
                  */
    MASK_TOKEN,
    MASK_PASSWORD,
};

struct mask;

struct mask_match {
    size_t offset, length;
    enum mask_kind kind;
    bool is_given; /* by mask_add() */
    char replacement[PLACEHOLDER_LENGTH + 1];
};

/* Masks `value` for good; unless it is a MASK_OPTION, inside base64 too. */
void mask_add(str value, enum mask_kind kind);
/*
 * Masks a token until mask_release(), and after that for as long as it is among the few thousand that were
 * last seen. One that `is_lasting` is forgotten after all others.
 */
struct mask *mask_hold(str token, bool is_lasting);
void mask_release(struct mask *mask);
/*
 * Has `replacement` stand for the value in place of stars or of a provisional one, and then sets
 * `replacement` to the one that holds.
 */
void mask_name(struct mask *mask, char replacement[static PLACEHOLDER_LENGTH + 1], bool is_provisional);

/* Finds the first value in `text` of at least the kind `min_kind`. */
bool mask_find(str text, enum mask_kind min_kind, struct mask_match *match);
/* Appends `text`, with those values replaced. */
void mask_text(struct buf *out, str text, enum mask_kind min_kind);

/* Whether a value that stands in a secret's place is long and random enough to be masked as a token. */
bool mask_suits_token(str value);
void mask_forget_all(void);
