#include "keywords/handoff.h"

#include "keywords/forms.h"
#include "keywords/words.h"

enum {
    MIN_TICKET_LENGTH = 6
};

static bool names_endpoint(str path)
{
    str last = {0};
    for (str rest = path; rest.len;) {
        last = str_next(&rest, '/');
        str words = last;
        if (name_is_among(word_next(&words), WORDS_ENDPOINT_FOLDER))
            return true;
    }
    return name_is_among(last, WORDS_ENDPOINT_NAME);
}

static bool contains_exactly(str text, str part)
{
    return str_find(text, part) != STR_NONE;
}

/* Analytics send the page's whole address, and so the ticket in it, without redeeming it. */
static bool redeems_ticket(const struct url *page, const struct url *url, str body)
{
    if (contains_exactly(body, url_query(page)) && contains_exactly(body, url_path(page)))
        return false;
    str name, value;
    for (str rest = url_query(page); url_query_next(&rest, &name, &value);)
        if (name_is_among(name, WORDS_TICKET_PARAMETER) && value.len >= MIN_TICKET_LENGTH &&
            (contains_exactly(body, value) || contains_exactly(url_query(url), value)))
            return true;
    return false;
}

bool handoff_is_step(const struct url *page, const struct url *url, str body)
{
    return names_endpoint(url_path(url)) || text_matches(body, WORDS_PROTOCOL_FIELD, contains_exactly) ||
           text_matches(url_query(url), WORDS_PROTOCOL_FIELD, contains_exactly) ||
           redeems_ticket(page, url, body);
}
