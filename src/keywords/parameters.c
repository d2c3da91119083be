#include "keywords/parameters.h"

#include "keywords/forms.h"
#include "keywords/phrase.h"
#include "keywords/words.h"

enum {
    MAX_NAME_LENGTH = 64
};

static bool has_stem(str name, keyword_flags stem)
{
    return keyword_flags_within(str_head(name, MAX_NAME_LENGTH)) & stem;
}

static str last_word(str name)
{
    str last = S("");
    for (str word; (word = word_next(&name)).len;)
        if (!word_is_number(word))
            last = word;
    return last;
}

bool parameter_names_way_back(str name)
{
    return keyword_flags_of(name) & KEYWORD_WAY_BACK || has_stem(name, KEYWORD_WAY_BACK_STEM);
}

bool parameter_guards_against_forgery(str name)
{
    str last = last_word(name);
    if (str_ends_nocase(last, S("nonce")))
        return !str_ends_nocase(last, S("annonce"));
    return keyword_flags_of(name) & KEYWORD_TOKEN || has_stem(name, KEYWORD_TOKEN_STEM);
}

bool parameter_names_token(str name)
{
    if (!str_ends_nocase(last_word(name), S("token")) || keyword_flags_of(name) & KEYWORD_SESSION)
        return false;
    str before = str_head(name, str_find_nocase(name, S("token")));
    return !(phrase_of(before).all & KEYWORD_CURSOR) && !str_ends_nocase(before, S("page"));
}

bool parameter_tracks(str name)
{
    return text_matches(name, WORDS_TRACKING, str_eq_nocase) ||
           text_matches(name, WORDS_TRACKING_START, str_starts_nocase);
}

bool parameter_names_signature(str name)
{
    return text_matches(name, WORDS_SIGNATURE, str_eq_nocase);
}

bool parameter_goes_with_signature(str name)
{
    return text_matches(name, WORDS_WITH_SIGNATURE, str_eq_nocase);
}

bool parameter_names_command(str name)
{
    struct phrase phrase = phrase_of(name);
    if (phrase.count == 1)
        return phrase.first & KEYWORD_DISPATCH;
    /* Beside other words the short ones mean other things: search_op, to_do, task_id. */
    for (str word; (word = word_next(&name)).len;) {
        if (str_is_one_of(word, "action cmd command")) {
            str next = word_next(&name);
            return !(phrase.first & KEYWORD_READING) && (!next.len || str_is_one_of(next, "id name type"));
        }
    }
    return false;
}

/* S3, Google and CloudFront say "Signature", and Azure "sig". Others pass a JSON Web Token, by any name. */
bool parameter_is_signature(str name, str value)
{
    return value.len && (str_ends_nocase(name, S("signature")) ||
                         str_is_one_of(last_word(name), "sig hmac") || str_starts(value, S("eyJ")) ||
                         str_find(value, S(".eyJ")) != STR_NONE || str_find(value, S("hmac")) != STR_NONE);
}

bool parameter_names_id(str name)
{
    return str_ends_nocase(name, S("id"));
}
