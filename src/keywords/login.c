#include "keywords/login.h"

#include "keywords/phrases.h"

/* What a program may be called; logout.png is none. */
static const char page_extensions[] =
    "php php3 php5 phtml asp aspx ashx axd mvc jsp jspa jspx jsf faces seam do "
    "action view cgi pl py cfm srf sso html htm xhtml shtml";
static const char action_parameters[] =
    "do action _action act a op operation cmd command mode task _task func "
    "function method event fuseaction controller module mod page p go view "
    "route r type step";
/* Their values are routes (user/logout, Special:UserLogout), but also search terms and titles of articles. */
static const char route_parameters[] = "title q s path";

static enum meaning stronger(enum meaning a, enum meaning b)
{
    return a > b ? a : b;
}

/* "logout", "logout.php", "user.logout" */
static enum meaning dotted_meaning(str name, size_t dot)
{
    str extension = str_skip(name, dot + 1);
    enum meaning meaning = phrase_meaning(str_head(name, dot));
    return meaning && str_is_one_of(extension, page_extensions) ? meaning : phrase_meaning(extension);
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
    bool counts = meaning && (str_is_one_of(name, action_parameters) ||
                              (str_is_one_of(name, route_parameters) && has_segments(value)));
    return counts ? meaning : MEANS_NOTHING;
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
