#include "extract/script/effects.h"

#include "keywords/keywords.h"
#include "keywords/words.h"

#define SENDING_WORDS "confirm confirmation prompt submit post postback put patch delete beacon"
#define NAVIGATING_WORDS \
    "open go goto nav navigate jump redirect visit show view display popup pop window win page load " \
    "download location href url link"

/* In showPost the word is a noun. */
static bool only_shows_post(str name)
{
    return str_is_one_of(word_next(&name), "show view display") &&
           str_eq_nocase(word_next(&name), S("post")) && !word_next(&name).len;
}

static bool token_may_change_data(const struct script_token *token)
{
    if (token->kind == SCRIPT_STRING)
        return str_is_one_of(token->text, "post put patch delete");
    if (token->kind != SCRIPT_WORD || only_shows_post(token->text))
        return false;
    for (str rest = token->text, word; (word = word_next(&rest)).len;)
        if (str_is_one_of(word, SENDING_WORDS))
            return true;
    return false;
}

bool script_may_change_data(const struct outline *outline)
{
    VEC_EACH (each, &outline->tokens)
        if (token_may_change_data(&each->token))
            return true;
    return false;
}

void script_add_changing_functions(const struct outline *outline, struct map *names)
{
    str name = S("");
    for (size_t i = 1; i < outline->tokens.count; i++) {
        const struct outline_token *each = &outline->tokens.items[i];
        if (each->timing != TIMING_DEFERRED)
            continue;
        if (each[-1].timing != TIMING_DEFERRED)
            name = outline_function_name(outline, i);
        bool calls_one = each->token.kind == SCRIPT_WORD && map_get(names, each->token.text);
        if (name.len && (calls_one || token_may_change_data(&each->token))) {
            map_put(names, name)->value = names;
            name = S("");
        }
    }
}

bool script_writes_to_page(const struct outline *outline)
{
    for (size_t i = 1; i < outline->tokens.count; i++)
        if (outline_is(outline, i - 1, ".") &&
            outline_is_one_of(outline, i, SCRIPT_WORD,
                              "innerHTML outerHTML innerText textContent insertAdjacentHTML html append "
                              "appendChild appendTo prepend replaceWith replaceChildren write"))
            return true;
    return false;
}

enum callee_meaning callee_meaning_of(str name)
{
    if (only_shows_post(name))
        return CALLEE_NAVIGATES;
    bool navigates = false, has_other_verb = false;
    for (str word; (word = word_next(&name)).len;) {
        bool is_navigating = str_is_one_of(word, NAVIGATING_WORDS);
        keyword_flags flags =
            is_navigating || str_is_one_of(word, "refresh reload") ? 0 : keyword_flags_of(word);
        if (flags & (KEYWORD_COMMAND | KEYWORD_ERASING | KEYWORD_LOGOUT) ||
            str_is_one_of(word, SENDING_WORDS))
            return CALLEE_CHANGES;
        navigates = navigates || is_navigating;
        has_other_verb = has_other_verb || flags & KEYWORD_VERB;
    }
    return navigates && !has_other_verb ? CALLEE_NAVIGATES : CALLEE_UNKNOWN;
}
