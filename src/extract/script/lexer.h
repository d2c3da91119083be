/* Splits JavaScript into tokens, well enough to tell code from strings and comments. It copies nothing. */
#pragma once

#include "base/buf.h"

enum script_token_kind {
    SCRIPT_END,
    SCRIPT_WORD,   /* a name, a keyword or a number */
    SCRIPT_STRING, /* its text is without the quotes */
    SCRIPT_SIGN,
    SCRIPT_OPAQUE, /* a regular expression, a template with substitutions, or a string that never ends */
};

struct script_token {
    str text;
    enum script_token_kind kind;
    bool starts_line;
};

/* Zeroed but for `rest`, it is ready. */
struct script_lexer {
    str rest;
    struct script_token last;
};

struct script_token script_lexer_next(struct script_lexer *lexer);

/* Whether the token is this word or sign. */
static inline bool script_token_is(const struct script_token *token, const char *text)
{
    return token->kind != SCRIPT_STRING && str_eq(token->text, str_of(text));
}

/* Appends the value of a string whose text is UTF-8. */
void script_unescape(struct buf *out, str text);
/* Takes what follows a backslash, and appends what it stands for, which may be nothing. */
void script_take_escape(struct buf *out, str *text);
