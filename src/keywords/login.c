#include "keywords/login.h"

#include "keywords/keywords.h"
#include "keywords/parameters.h"

enum {
    MIN_PHRASE_LENGTH = 4,
    MAX_PHRASE_LENGTH = 80,
};

static enum meaning meaning_of(keyword_flags flags)
{
    if (flags & KEYWORD_LOGOUT)
        return MEANS_LOGOUT;
    return flags & KEYWORD_LOGIN ? MEANS_LOGIN : MEANS_NOTHING;
}

static enum meaning match_phrase(str text, bool may_begin_with_affix)
{
    struct keyword_walk walk = {.rest = text};
    for (keyword_flags flags; (flags = keyword_next(&walk));) {
        enum meaning meaning = meaning_of(flags);
        if (meaning && (!text_has_letters(walk.rest) || keyword_flags_of(walk.rest) & KEYWORD_AFFIX))
            return meaning;
        if (flags & KEYWORD_AFFIX && may_begin_with_affix && (meaning = match_phrase(walk.rest, false)))
            return meaning;
    }
    return MEANS_NOTHING;
}

/* Of all of `text`. One affix may stand before the phrase, and one after: UserLogout, "Log in or register".
 */
static enum meaning phrase_meaning(str text)
{
    return text.len < MIN_PHRASE_LENGTH || text.len > MAX_PHRASE_LENGTH ? MEANS_NOTHING
                                                                        : match_phrase(text, true);
}

static enum meaning stronger(enum meaning a, enum meaning b)
{
    return a > b ? a : b;
}

/* "logout", "logout.php", "user.logout", but not "logout.png" */
static enum meaning dotted_meaning(str name, size_t dot)
{
    str extension = str_skip(name, dot + 1);
    enum meaning meaning = phrase_meaning(str_head(name, dot));
    return meaning && keyword_flags_of(extension) & (KEYWORD_SCRIPT | KEYWORD_MARKUP)
               ? meaning
               : phrase_meaning(extension);
}

static enum meaning segments_meaning(str route)
{
    static const bool is_mark[256] = {['/'] = true, [':'] = true, [';'] = true, ['!'] = true, ['.'] = true};
    enum meaning meaning = MEANS_NOTHING;
    size_t start = 0, dot = STR_NONE;
    for (size_t i = 0; i <= route.len; i++) {
        while (i < route.len && !is_mark[(unsigned char)route.ptr[i]])
            i++;
        if (i < route.len && route.ptr[i] == '.') {
            dot = i - start;
            continue;
        }
        str name = {route.ptr + start, i - start};
        meaning = stronger(meaning, dot == STR_NONE ? phrase_meaning(name) : dotted_meaning(name, dot));
        start = i + 1;
        dot = STR_NONE;
    }
    return meaning;
}

static enum meaning route_meaning(str encoded)
{
    if (str_find_char(encoded, '%') == STR_NONE)
        return encoded.len ? segments_meaning(encoded) : MEANS_NOTHING;
    struct buf route = {0};
    url_percent_decode(&route, encoded);
    enum meaning meaning = segments_meaning(buf_str(&route));
    buf_release(&route);
    return meaning;
}

static bool has_segments(str encoded)
{
    return str_find_char(encoded, '/') != STR_NONE || str_find_char(encoded, ':') != STR_NONE ||
           str_find_nocase(encoded, S("%2F")) != STR_NONE || str_find_nocase(encoded, S("%3A")) != STR_NONE;
}

/* A title or a search term is a route only if it has a route's marks: user/logout, Special:UserLogout. */
static bool holds_route(str name, str value)
{
    keyword_flags flags = keyword_flags_of(name);
    if (flags & KEYWORD_SUBJECT)
        return has_segments(value) && !str_eq_nocase(name, S("id"));
    return flags & (KEYWORD_MODE | KEYWORD_ROUTE | KEYWORD_VIEW) || str_eq_nocase(name, S("type")) ||
           parameter_names_command(name);
}

static enum meaning parameter_meaning(str name, str value)
{
    if (!value.len)
        return route_meaning(name);
    enum meaning meaning = phrase_meaning(name);
    if (meaning == MEANS_LOGOUT && !str_is_one_of(value, "0 false no"))
        return meaning;
    /* With another value, "login" is somebody's user name. */
    if (meaning == MEANS_LOGIN && str_is_one_of(value, "1 true yes"))
        return meaning;
    meaning = route_meaning(value);
    return meaning && holds_route(name, value) ? meaning : MEANS_NOTHING;
}

/* As the manual's page auth/login/Callback.html. */
static bool only_lies_in_such_a_folder(const struct url *url)
{
    str file = str_skip(url_path(url), url_directory(url).len);
    return str_is_one_of(url_extension(url), "html htm") && !str_starts(file, S("index.")) &&
           !route_meaning(file);
}

enum meaning url_meaning(const struct url *url)
{
    enum meaning meaning = route_meaning(url_path(url));
    if (meaning == MEANS_LOGIN && only_lies_in_such_a_folder(url))
        meaning = MEANS_NOTHING;
    str name, value;
    for (str rest = url_query(url); rest.len && url_query_next(&rest, &name, &value);)
        meaning = stronger(meaning, parameter_meaning(name, value));
    return meaning;
}

/* A name in brackets may follow, or a second choice: "Logout [alice]", "Log in / Register". */
enum meaning label_meaning(str label)
{
    static const bool ends_phrase[256] = {['('] = true, ['['] = true, ['/'] = true, ['|'] = true};
    size_t end = MIN(label.len, 1);
    while (end < label.len && !ends_phrase[(unsigned char)label.ptr[end]])
        end++;
    enum meaning meaning = phrase_meaning(str_head(label, end));
    if (end == label.len || (label.ptr[end] != '/' && label.ptr[end] != '|'))
        return meaning;
    /* "Login / logout" is a heading in a manual. */
    enum meaning other = phrase_meaning(str_skip(label, end + 1));
    return meaning && other && meaning != other ? MEANS_NOTHING : stronger(meaning, other);
}

bool url_means_logout(const struct url *url)
{
    return url_meaning(url) == MEANS_LOGOUT;
}

bool url_means_login(const struct url *url)
{
    return url_meaning(url) == MEANS_LOGIN;
}

bool label_means_logout(str label)
{
    return label_meaning(label) == MEANS_LOGOUT;
}

bool label_means_login(str label)
{
    return label_meaning(label) == MEANS_LOGIN;
}
