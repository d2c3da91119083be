/* A script's tokens, with its brackets paired, and when each token runs. */
#pragma once

#include "base/vec.h"
#include "extract/script/lexer.h"

/* In the order of growing doubt. */
enum timing {
    TIMING_ALWAYS,      /* when the script runs, or as soon as the page has loaded */
    TIMING_CONDITIONAL, /* in a branch or a loop */
    TIMING_DEFERRED,    /* in a function that may never be called, or after a long wait */
};

struct outline_token {
    struct script_token token;
    uint32_t partner; /* a bracket's other half, or the end if it has none; any other token itself */
    uint8_t timing;   /* enum timing */
};

struct outline {
    str code;
    VEC(struct outline_token) tokens;
};

void outline_init(struct outline *outline, str code);
void outline_release(struct outline *outline);

/* An index before the start or past the end gives a SCRIPT_END. */
static inline const struct script_token *outline_at(const struct outline *outline, size_t index)
{
    static const struct script_token end = {.text = S_INIT("")};
    return index < outline->tokens.count ? &outline->tokens.items[index].token : &end;
}

static inline bool outline_is(const struct outline *outline, size_t index, const char *text)
{
    return script_token_is(outline_at(outline, index), text);
}

/* Whether the token is of this kind, and among the space-separated `words` in any case. */
bool outline_is_one_of(const struct outline *outline, size_t index, enum script_token_kind kind,
                       const char *words);
size_t outline_partner(const struct outline *outline, size_t index);
/* The ',', ';', closing bracket or new statement that ends the expression which starts at `index`. */
size_t outline_expression_end(const struct outline *outline, size_t index);
/* Whether the timer whose arguments open at `bracket` fires while a visitor waits for it. */
bool outline_timer_is_short(const struct outline *outline, size_t bracket);
/* The token before all of the function that opens at `index`. */
size_t outline_before_function(const struct outline *outline, size_t index);
/* The name that the function gets whose first deferred token is at `index`; empty if it has none. */
str outline_function_name(const struct outline *outline, size_t index);
/* The first token from `start` on that is not deferred. */
size_t outline_deferred_end(const struct outline *outline, size_t start);
/* The code after the sign at `start`, up to the sign at `end` or to the end of all. */
str outline_text_between(const struct outline *outline, size_t start, size_t end);
/* Whether the function that follows the token at `before` is called once the page has loaded, or soon after.
 */
bool outline_awaits_load(const struct outline *outline, size_t before);
