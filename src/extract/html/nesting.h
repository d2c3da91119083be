/*
 * The stack of open elements (13.2.4.3), with the rules by which tags end other elements. No tree is built,
 * and no question takes a search. A depth counts from 1, and 0 means none.
 */
#pragma once

#include "base/vec.h"
#include "extract/html/tokenizer.h"

enum {
    NESTING_LIMIT = 4096 /* deeper tags open no element; browsers too flatten what is this deep */
};

struct open_element {
    str name;
    uint16_t same_tag; /* the depth of the next one out with this tag */
    uint16_t scope;    /* of the innermost TRAIT_SCOPE element, which may be this one */
    uint16_t block;    /* likewise for TRAIT_BLOCK */
    uint8_t tag;
};

/* Zeroed, it is empty and ready. */
struct nesting {
    VEC(struct open_element) open;
    uint16_t innermost[TAG_COUNT]; /* depths */
};

/* How many elements stay open when this start tag comes. */
size_t nesting_kept_by(const struct nesting *nesting, const struct token *tag);
/* The depth of the element that this end tag is for. */
size_t nesting_ended_by(const struct nesting *nesting, const struct token *tag);
/* Whether blocks inside the element at `depth` outlast its end tag, as in <b><p></b>. */
bool nesting_is_misnested(const struct nesting *nesting, size_t depth);
/* The depth of the list that an item would belong to. */
size_t nesting_list(const struct nesting *nesting);

void nesting_push(struct nesting *nesting, const struct token *tag);
void nesting_pop(struct nesting *nesting);
void nesting_release(struct nesting *nesting);

static inline bool tag_is_heading(enum tag tag)
{
    return tag >= TAG_H1 && tag <= TAG_H6;
}
