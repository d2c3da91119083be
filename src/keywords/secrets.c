#include "keywords/secrets.h"

#include "base/mem.h"
#include "keywords/parameters.h"
#include "keywords/words.h"

/* Words that mean the same, and where they are known from. */
struct row {
    const char *words, *source;
};

static const struct row session_ids[] = {
    {"jsessionid", "Jakarta Servlet, section 7.1.3"},
    {"phpsessid", "PHP's session.name"},
    {"cftoken", "ColdFusion"},
    {"cgisessid", "Perl's CGI::Session"},
    {"oscsid zenid", "osCommerce, Zen Cart"},
    {0},
};
static const struct row session_endings[] = {
    {"sid sess sessid session sessionid", "phpBB, OTRS, and common use"},
    {0},
};
static const struct row key_endings[] = {
    {"key", "Redmine"},
    {"auth secret hash", "common use"},
    {0},
};
static const struct row password_parts[] = {
    {"pass pwd", "common use"},
    {0},
};
static const struct row login_parts[] = {
    {"sess auth token login logged jwt bearer credential secret csrf xsrf", "common use"},
    {"remember", "Devise, Laravel, Spring Security"},
    {"oidc msal", "oidc-client, MSAL"},
    {0},
};
static const struct row false_friends[] = {
    {"author authors assessment", "English"},
    {0},
};
static const struct row history_words[] = {
    {"last recent recently viewed visited seen history current selected previous", "common use"},
    {"page doc document item article project folder tab", "common use"},
    {0},
};
static const struct row feed_formats[] = {
    {"rss atom", "RSS 2.0, RFC 4287"},
    {"ical icalendar ics webcal", "RFC 5545"},
    {0},
};
static const struct row feed_folders[] = {
    {"feed feeds calendar", "common use"},
    {0},
};
static const struct row key_words[] = {
    {"key apikey token secret bearer password", "the account pages of Redmine, GitLab and Gitea"},
    {0},
};

static bool has_part(str text, const struct row *rows, bool (*has)(str text, str part))
{
    for (; rows->words; rows++)
        for (str words = str_of(rows->words); words.len;)
            if (has(text, str_next(&words, ' ')))
                return true;
    return false;
}

static bool contains(str text, str part)
{
    return str_find_nocase(text, part) != STR_NONE;
}

/* Two words count as one too, since a capital splits "iCal". */
static bool has_word(str text, const struct row *rows)
{
    const char *previous = text.ptr;
    for (str word; (word = word_next(&text)).len; previous = word.ptr)
        if (has_part(word, rows, str_eq_nocase) ||
            has_part(str_between(previous, text.ptr), rows, str_eq_nocase))
            return true;
    return false;
}

bool name_is_session_id(str name)
{
    return has_part(name, session_ids, str_eq_nocase);
}

bool name_may_be_session_id(str name)
{
    if (str_ends_nocase(name, S("_id")) || str_ends_nocase(name, S("-id")))
        name.len -= strlen("_id");
    return has_part(name, session_endings, str_ends_nocase);
}

bool name_is_token(str name)
{
    return str_ends_nocase(name, S("token")) && (parameter_names_token(name) || contains(name, S("sess")));
}

bool name_is_key(str name)
{
    return has_part(name, key_endings, str_ends_nocase) || name_is_token(name);
}

bool name_is_password(str name)
{
    return has_part(name, password_parts, contains);
}

bool name_means_history(str name)
{
    return has_word(name, history_words);
}

bool name_means_login(str name)
{
    return (name_may_be_session_id(name) || has_part(name, login_parts, contains)) &&
           !name_means_history(name) && !has_word(name, false_friends);
}

bool text_names_feed(str text)
{
    return has_word(text, feed_formats);
}

bool text_names_feeds_folder(str text)
{
    return has_word(text, feed_folders);
}

bool text_announces_key(str text)
{
    return has_word(text, key_words);
}
