#include "frontier/format1.h"

/* Parts of format 1's sentences, which stay as they are when today's are reworded. The first found counts. */
static const struct reason markers[] = {
    {REASON_PATTERN, S_INIT(": matches '")},
    {REASON_PATTERN, S_INIT(": hit the match limit")},
    {REASON_PATTERN, S_INIT(": no pattern admits it")},
    {REASON_ENDS_SESSION, S_INIT("it ends the session each time that it is requested")},
    {REASON_DIRECTORY, S_INIT(": outside the start URL's directory")},
    {REASON_OTHER_ORIGIN, S_INIT(": on another origin")},
    {REASON_SCHEME, S_INIT(": its scheme is not allowed")},
    {REASON_LINK_KIND, S_INIT(": links of its kind are not followed")},
    {REASON_DEPTH, S_INIT(": deeper than ")},
    {REASON_ROBOTS, S_INIT("--no-robots")},
    {REASON_ACTION, S_INIT("action link: ")},
    {REASON_ACTION, S_INIT("it is for forms or scripts")},
    {REASON_TRAP, S_INIT("--no-trap-limits")},
    {REASON_QUOTA, S_INIT("the quota is used up")},
    {REASON_UNSAFE_URL, S_INIT("unsafe URL: ")},
    {REASON_LOGIN_PAGE, S_INIT("it is a login page")},
    {REASON_LOGIN_PAGE, S_INIT("it redirects to the login page")},
    {REASON_LOGIN_NEEDED, S_INIT("it redirects to a login page")},
    {REASON_LOGIN_NEEDED, S_INIT("took none of the credentials")},
    {REASON_BAD_REDIRECT, S_INIT("it redirects to an invalid URL")},
    {REASON_BAD_REDIRECT, S_INIT("its redirects have no end")},
    {REASON_BAD_REDIRECT, S_INIT("it leads to a kind of URL")},
    {REASON_FILTER_COMMAND, S_INIT("--filter-command")},
};

enum reason_code format1_reason_code(const struct entry *entry)
{
    str text = entry->reason.text;
    if (!text.len)
        return REASON_NONE;
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (str_find(text, markers[i].text) != STR_NONE)
            return markers[i].code;
    if (str_find(text, S(": past the limit of ")) != STR_NONE)
        return str_find(text, S(" origin")) != STR_NONE ? REASON_HOST_LIMIT : REASON_URL_LIMIT;
    if (entry->state == STATE_STORED)
        return REASON_INCOMPLETE;
    if (entry->status >= 300)
        return entry->status == 401 ? REASON_LOGIN_NEEDED : REASON_HTTP_STATUS;
    return entry->state == STATE_FAILED ? REASON_NETWORK : REASON_OTHER;
}
