#include "extract/script/outline.h"

enum {
    MAX_SHORT_DELAY = 30000 /* ms; a longer timer is for a session that has been idle */
};

bool outline_is_one_of(const struct outline *outline, size_t index, enum script_token_kind kind,
                       const char *words)
{
    const struct script_token *token = outline_at(outline, index);
    return token->kind == kind && str_is_one_of(token->text, words);
}

size_t outline_partner(const struct outline *outline, size_t index)
{
    return index < outline->tokens.count ? outline->tokens.items[index].partner : index;
}

static bool is_sign_among(const struct script_token *token, const char *signs)
{
    return token->kind == SCRIPT_SIGN && ascii_is_among(token->text.ptr[0], signs);
}

static bool is_name(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!ascii_is_alpha(text.ptr[i]))
            return false;
    return text.len > 0;
}

/* Reads window["location"] as window.location. The '[' is at `bracket`, and its ']' comes next. */
static bool fold_property(struct outline *outline, size_t bracket)
{
    const struct script_token *owner = outline_at(outline, bracket - 1),
                              *name = outline_at(outline, bracket + 1);
    if (bracket + 2 != outline->tokens.count || !outline_is(outline, bracket, "[") ||
        name->kind != SCRIPT_STRING || !is_name(name->text) ||
        (owner->kind != SCRIPT_WORD && !is_sign_among(owner, ")]")))
        return false;
    outline->tokens.items[bracket].token.text = S(".");
    outline->tokens.items[bracket + 1].token.kind = SCRIPT_WORD;
    return true;
}

static void read_tokens(struct outline *outline, str code)
{
    struct script_lexer lexer = {.rest = code};
    VEC(uint32_t) open = {0};
    for (struct script_token token; (token = script_lexer_next(&lexer)).kind != SCRIPT_END;) {
        uint32_t index = (uint32_t)outline->tokens.count, partner = index;
        if (is_sign_among(&token, "([{")) {
            VEC_PUSH(&open, index);
        } else if (open.count && is_sign_among(&token, ")]}")) {
            partner = open.items[--open.count];
            if (fold_property(outline, partner))
                continue;
            outline->tokens.items[partner].partner = index;
        }
        VEC_PUSH(&outline->tokens, (struct outline_token){token, partner, TIMING_ALWAYS});
    }
    VEC_EACH (index, &open)
        outline->tokens.items[*index].partner = (uint32_t)outline->tokens.count;
    VEC_RELEASE(&open);
}

static bool opens_branch(const struct outline *outline, size_t index)
{
    return outline_is(outline, index + 1, "(") && !outline_is(outline, index - 1, ".") &&
           outline_is_one_of(outline, index, SCRIPT_WORD, "if for while switch catch");
}

/* Semicolons may be left out at the end of a line. */
static bool starts_statement(const struct outline *outline, size_t index)
{
    const struct script_token *token = outline_at(outline, index), *before = outline_at(outline, index - 1);
    if (!token->starts_line || token->kind != SCRIPT_WORD)
        return false;
    if (script_token_is(before, ")"))
        return !opens_branch(outline, outline_partner(outline, index - 1) - 1);
    return before->kind == SCRIPT_SIGN ? is_sign_among(before, "]}") : !script_token_is(before, "else");
}

static size_t find_end(const struct outline *outline, size_t start, const char *enders)
{
    size_t index = start;
    while (index < outline->tokens.count && !is_sign_among(outline_at(outline, index), enders) &&
           (index == start || !starts_statement(outline, index)))
        index = outline_partner(outline, index) + 1;
    return index;
}

size_t outline_expression_end(const struct outline *outline, size_t index)
{
    return find_end(outline, index, ",;)]}");
}

static size_t statement_end(const struct outline *outline, size_t index)
{
    return outline_is(outline, index, "{") ? outline_partner(outline, index)
                                           : find_end(outline, index, ";)]}");
}

bool outline_timer_is_short(const struct outline *outline, size_t bracket)
{
    size_t end = outline_partner(outline, bracket), index = outline_expression_end(outline, bracket + 1);
    uint64_t delay = 1, factor;
    for (; index + 1 < end; index += 2) {
        if (!outline_is_one_of(outline, index, SCRIPT_SIGN, ", *") ||
            !str_to_u64(outline_at(outline, index + 1)->text, &factor) || factor > MAX_SHORT_DELAY)
            return false;
        delay = MIN(delay * factor, MAX_SHORT_DELAY + 1);
    }
    return delay <= MAX_SHORT_DELAY;
}

/* Whether this is a "=>", or the '{' after the parameters of a function or a method. */
static bool opens_function(const struct outline *outline, size_t index)
{
    if (outline_is(outline, index, "{") && outline_is(outline, index - 1, ")"))
        return !opens_branch(outline, outline_partner(outline, index - 1) - 1);
    return outline_is(outline, index, "=>");
}

size_t outline_before_function(const struct outline *outline, size_t index)
{
    size_t before = outline_partner(outline, index - 1) - 1;
    if (outline_is(outline, before, "function"))
        before--;
    else if (outline_is(outline, before - 1, "function"))
        before -= 2;
    return outline_is(outline, before, "async") ? before - 1 : before;
}

str outline_function_name(const struct outline *outline, size_t index)
{
    size_t before = outline_before_function(outline, index);
    if (outline_is_one_of(outline, before, SCRIPT_SIGN, "= :"))
        return outline_at(outline, before - 1)->text;
    return outline_at(outline, outline_partner(outline, index - 1) - 1)->text;
}

size_t outline_deferred_end(const struct outline *outline, size_t start)
{
    while (start < outline->tokens.count && outline->tokens.items[start].timing == TIMING_DEFERRED)
        start++;
    return start;
}

static const char *place_of(const struct outline *outline, size_t index)
{
    index += outline_is(outline, index, "."); /* fold_property() makes dots that are not in the code */
    return index < outline->tokens.count ? outline_at(outline, index)->text.ptr
                                         : outline->code.ptr + outline->code.len;
}

str outline_text_between(const struct outline *outline, size_t start, size_t end)
{
    const char *first = place_of(outline, start) + outline_at(outline, start)->text.len;
    return str_between(first, MAX(first, place_of(outline, end)));
}

static bool is_called_at_once(const struct outline *outline, size_t before, size_t index)
{
    if (outline_is(outline, before, "(") && outline_is(outline, outline_partner(outline, before) + 1, "(") &&
        outline_at(outline, before - 1)->kind != SCRIPT_WORD)
        return true;
    return outline_is_one_of(outline, before, SCRIPT_SIGN, "( !") && outline_is(outline, index, "{") &&
           outline_is(outline, outline_partner(outline, index) + 1, "(");
}

bool outline_awaits_load(const struct outline *outline, size_t before)
{
    if (outline_is(outline, before, "="))
        return outline_is(outline, before - 1, "onload") &&
               (!outline_is(outline, before - 2, ".") ||
                outline_is_one_of(outline, before - 3, SCRIPT_WORD, "window body self"));
    if (outline_is(outline, before, ","))
        return outline_is_one_of(outline, before - 1, SCRIPT_STRING, "DOMContentLoaded load onload");
    return outline_is(outline, before, "(") &&
           (outline_is_one_of(outline, before - 1, SCRIPT_WORD, "$ jQuery ready") ||
            (outline_is(outline, before - 1, "setTimeout") && outline_timer_is_short(outline, before)));
}

static bool runs_on_load(const struct outline *outline, size_t index)
{
    size_t before = outline_before_function(outline, index);
    return is_called_at_once(outline, before, index) || outline_awaits_load(outline, before);
}

/* Where the code ends that runs only on the condition at `index`; 0 if that is none. */
static size_t condition_end(const struct outline *outline, size_t index)
{
    if (opens_branch(outline, index))
        return statement_end(outline, outline_partner(outline, index + 1) + 1);
    bool is_branch = outline_is(outline, index, "else") || outline_is(outline, index, "?") ||
                     (outline_is(outline, index, "catch") && outline_is(outline, index + 1, "{")) ||
                     outline_is(outline, index, "&&") || outline_is(outline, index, "||");
    return is_branch ? statement_end(outline, index + 1) : 0;
}

/* A stretch inside another of its kind is not measured, which keeps this linear. */
static void set_timings(struct outline *outline)
{
    size_t deferred_end = 0, conditional_end = 0;
    for (size_t i = 0; i < outline->tokens.count; i++) {
        if (i >= deferred_end && opens_function(outline, i) && !runs_on_load(outline, i))
            deferred_end = outline_is(outline, i, "{") ? outline_partner(outline, i)
                                                       : outline_expression_end(outline, i + 1);
        if (i < deferred_end) {
            outline->tokens.items[i].timing = TIMING_DEFERRED;
            continue;
        }
        if (i >= conditional_end)
            conditional_end = condition_end(outline, i);
        else if (outline_is(outline, i, "return") || outline_is(outline, i, "throw"))
            conditional_end = outline->tokens.count;
        outline->tokens.items[i].timing = i < conditional_end ? TIMING_CONDITIONAL : TIMING_ALWAYS;
    }
}

void outline_init(struct outline *outline, str code)
{
    *outline = (struct outline){.code = code};
    read_tokens(outline, code);
    set_timings(outline);
}

void outline_release(struct outline *outline)
{
    VEC_RELEASE(&outline->tokens);
}
