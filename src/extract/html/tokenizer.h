/*
 * The HTML Standard's tokenizer (section 13.2.5), for any charset in which ASCII is itself. It copies and
 * decodes nothing: a token is made of views into the input.
 */
#pragma once

#include "base/str.h"
#include "extract/html/names.h"

enum token_kind {
    TOKEN_START_TAG,
    TOKEN_END_TAG,
    TOKEN_COMMENT,
    TOKEN_DOCTYPE,
    TOKEN_CDATA,
    TOKEN_NOTHING, /* "</>", or the end of the input */
};

/* A piece of markup, with the text before it. */
struct token {
    str text;
    enum token_kind kind;
    enum tag tag;   /* TAG_OTHER for all but tags */
    uint8_t traits; /* of `tag` */
    bool is_self_closing;
    str name;
    str content;         /* of a comment, a CDATA section, or the TRAIT_RAW element that this tag starts */
    uint64_t attributes; /* HAS() of those that are there */
    str values[ATTRIBUTE_COUNT]; /* the first of each name; valid only for those in `attributes` */
};

struct tokenizer {
    const char *at, *end;
    bool is_xhtml; /* so <script/> is empty, and CDATA sections may stand anywhere */
    bool is_done;
    uint32_t foreign_depth;
};

struct html_attribute {
    enum attribute id;
    str name;
    str value; /* without its quotes */
};

static inline struct tokenizer tokenizer_of(str input, bool is_xhtml)
{
    return (struct tokenizer){.at = input.ptr, .end = input.ptr + input.len, .is_xhtml = is_xhtml};
}

/* False after the last token, which is a TOKEN_NOTHING. */
bool tokenizer_next(struct tokenizer *tokenizer, struct token *token);

/* The next script's start tag, many times faster. It may find one within an attribute or a <textarea>. */
bool tokenizer_next_script(struct tokenizer *tokenizer, struct token *token);

/* Takes the content of the TRAIT_RAW element `name`, up to its end tag. tokenizer_next() does so itself. */
str tokenizer_take_raw(struct tokenizer *tokenizer, str name);

/* Walks all of a tag's attributes, unknown and repeated ones too. `*rest` starts after the tag's name. */
bool html_next_attribute(str *rest, struct html_attribute *attribute);

/* Undecoded; empty if the attribute is absent. */
static inline str token_value(const struct token *token, enum attribute attribute)
{
    return token->attributes >> attribute & 1 ? token->values[attribute] : S("");
}

/* Whether one of the attribute's words is among the space-separated `words`. */
bool token_has_word(const struct token *token, enum attribute attribute, const char *words);
/* By its own `hidden` or `style` attribute. */
bool token_is_invisible(const struct token *token);
