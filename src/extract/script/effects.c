#include "extract/script/effects.h"

#include "extract/script/addresses.h"
#include "keywords/keywords.h"
#include "keywords/words.h"

#define SENDING_WORDS "confirm confirmation prompt submit post postback put patch delete beacon"
#define REQUESTING_WORDS "load fetch ajax xhr XMLHttpRequest axios getJSON"
#define SHOWING_WORDS "show view display"
#define NAVIGATING_WORDS \
    "open go goto nav navigate jump redirect visit popup pop window win page " \
    "download location href url link"

/* In showPost the word is a noun. */
static bool only_shows_post(str name)
{
    return str_is_one_of(word_next(&name), SHOWING_WORDS) && str_eq_nocase(word_next(&name), S("post")) &&
           !word_next(&name).len;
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

bool script_requests_at(const struct outline *outline, size_t index)
{
    return outline_is_one_of(outline, index, SCRIPT_WORD, REQUESTING_WORDS) ||
           outline_is_one_of(outline, index, SCRIPT_STRING, "GET") ||
           (outline_is(outline, index, "get") && outline_is(outline, index - 1, "."));
}

bool script_writes_to_page(const struct outline *outline)
{
    for (size_t i = 1; i < outline->tokens.count; i++)
        if (outline_is(outline, i - 1, ".") &&
            outline_is_one_of(outline, i, SCRIPT_WORD,
                              "innerHTML outerHTML innerText textContent insertAdjacentHTML html append "
                              "appendChild appendTo prepend replaceWith replaceChildren write writeln"))
            return true;
    return false;
}

/* "url" of x.dataset.url, x.data("url") and x.getAttribute("data-url"), by the word at `index`; or empty. */
static str data_name_at(const struct outline *outline, size_t index)
{
    str name = outline_at(outline, index + 2)->text;
    if (outline_is(outline, index, "dataset") ||
        (outline_is(outline, index, "data") && outline_is(outline, index + 1, "(")))
        return name;
    return outline_is_one_of(outline, index, SCRIPT_WORD, "attr getAttribute") && str_take(&name, S("data-"))
               ? name
               : S("");
}

/* A `parent` that is not called is a window. */
static bool climbs_at(const struct outline *outline, size_t index)
{
    return outline_is_one_of(outline, index, SCRIPT_WORD, "closest parents parentNode parentElement") ||
           (outline_is(outline, index, "parent") && outline_is(outline, index + 1, "("));
}

/* this.x and $(this).x */
static bool is_member_of_this(const struct outline *outline, size_t index)
{
    return outline_is(outline, index - 2, "this") ||
           (outline_is(outline, index - 3, "this") && outline_is(outline, index - 4, "(") &&
            outline_is_one_of(outline, index - 5, SCRIPT_WORD, "$ jQuery"));
}

static struct opened_data opened_data_of(str function)
{
    struct outline outline;
    outline_init(&outline, function);
    str name = S("");
    bool opens = false, climbs = false, is_own = false, does_more = script_may_change_data(&outline);
    for (size_t i = 0; i < outline.tokens.count && !does_more; i++) {
        if (!name.len && (name = data_name_at(&outline, i)).len)
            is_own = is_member_of_this(&outline, i);
        opens = opens || script_destination_at(&outline, i, &(enum address_use){0});
        climbs = climbs || climbs_at(&outline, i);
        does_more = script_requests_at(&outline, i);
    }
    outline_release(&outline);
    return (struct opened_data){opens && !does_more ? name : S(""), climbs && !is_own};
}

struct opened_data script_opened_data(const struct outline *outline)
{
    struct opened_data best = {0};
    for (size_t start = 0, end; start < outline->tokens.count; start = end + 1) {
        if ((end = outline_deferred_end(outline, start)) <= start)
            continue;
        struct opened_data opened = opened_data_of(outline_text_between(outline, start, end));
        if (opened.name.len && !opened.is_doubtful)
            return opened;
        best = best.name.len ? best : opened;
    }
    return best;
}

bool name_leads_to_page(str name)
{
    return !callee_is_doubtful(callee_meaning_of(name));
}

enum callee_meaning callee_meaning_of(str name)
{
    if (only_shows_post(name))
        return CALLEE_SHOWS;
    enum callee_meaning meaning = CALLEE_UNKNOWN;
    bool has_other_verb = false;
    for (str word; (word = word_next(&name)).len;) {
        if (str_is_one_of(word, REQUESTING_WORDS)) {
            meaning = CALLEE_REQUESTS;
        } else if (str_is_one_of(word, NAVIGATING_WORDS)) {
            meaning = MAX(meaning, CALLEE_NAVIGATES);
        } else if (str_is_one_of(word, SHOWING_WORDS)) {
            meaning = MAX(meaning, CALLEE_SHOWS);
        } else if (!str_is_one_of(word, "refresh reload")) {
            keyword_flags flags = keyword_flags_of(word);
            if (flags & (KEYWORD_COMMAND | KEYWORD_ERASING | KEYWORD_LOGOUT) ||
                str_is_one_of(word, SENDING_WORDS))
                return CALLEE_CHANGES;
            has_other_verb = has_other_verb || flags & KEYWORD_VERB;
        }
    }
    return has_other_verb ? CALLEE_MAY_CHANGE : meaning;
}
