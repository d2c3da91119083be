#include "keywords/secrets.h"

#include "keywords/forms.h"
#include "keywords/parameters.h"
#include "keywords/words.h"

static bool contains(str text, str part)
{
    return str_find_nocase(text, part) != STR_NONE;
}

/* Two words count as one too, since a capital splits "iCal". */
static bool has_word(str text, enum form_words list)
{
    const char *previous = text.ptr;
    for (str word; (word = word_next(&text)).len; previous = word.ptr)
        if (text_matches(word, list, str_eq_nocase) ||
            text_matches(str_between(previous, text.ptr), list, str_eq_nocase))
            return true;
    return false;
}

bool name_is_session_id(str name)
{
    return text_matches(name, WORDS_SESSION_ID, str_eq_nocase);
}

bool name_may_be_session_id(str name)
{
    if (str_ends_nocase(name, S("_id")) || str_ends_nocase(name, S("-id")))
        name.len -= strlen("_id");
    return text_matches(name, WORDS_SESSION_ENDING, str_ends_nocase);
}

bool name_is_token(str name)
{
    return str_ends_nocase(name, S("token")) && (parameter_names_token(name) || contains(name, S("sess")));
}

bool name_is_form_token(str name)
{
    return name_is_token(name) || parameter_guards_against_forgery(name);
}

bool name_is_key(str name)
{
    return text_matches(name, WORDS_KEY_ENDING, str_ends_nocase) || name_is_token(name);
}

bool name_is_password(str name)
{
    return text_matches(name, WORDS_PASSWORD_PART, contains);
}

bool name_means_history(str name)
{
    return has_word(name, WORDS_HISTORY);
}

bool name_means_login(str name)
{
    return (name_may_be_session_id(name) || text_matches(name, WORDS_LOGIN_PART, contains)) &&
           !name_means_history(name) && !has_word(name, WORDS_NOT_LOGIN);
}

bool name_means_record(str name)
{
    str rest = name, last = word_next(&rest);
    bool has_subject = false;
    for (str word; (word = word_next(&rest)).len; has_subject = true)
        last = word;
    return has_subject && str_is_one_of(last, "id uuid guid") && !name_means_login(name);
}

bool text_names_feed(str text)
{
    return has_word(text, WORDS_FEED_FORMAT);
}

bool text_names_feeds_folder(str text)
{
    return has_word(text, WORDS_FEED_FOLDER);
}

bool text_announces_key(str text)
{
    return has_word(text, WORDS_KEY_LABEL);
}
