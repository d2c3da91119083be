#include "auth/indicators.h"

#include "auth/form_choice.h"
#include "keywords/forms.h"
#include "keywords/login.h"
#include "keywords/parameters.h"

enum {
    MAX_SPARSE_LINKS = 6
};

static bool matches(const struct regex *regex, str subject)
{
    return regex && regex_search(regex, subject) == REGEX_MATCH;
}

static enum meaning said_by(const struct link *link)
{
    return label_meaning(link->label);
}

static enum meaning spelled_by(const struct link *link)
{
    return url_meaning(&link->url);
}

static enum meaning strongest_meaning(const struct document *document,
                                      enum meaning (*read)(const struct link *))
{
    enum meaning strongest = MEANS_NOTHING;
    for (size_t i = 0; i < document->links.count && strongest != MEANS_LOGOUT; i++) {
        const struct link *link = &document->links.items[i];
        enum meaning meaning =
            link->role == ROLE_PAGE && !(link->flags & LINK_OPENS_PAGE) ? read(link) : MEANS_NOTHING;
        strongest = MAX(strongest, meaning);
    }
    return strongest;
}

/* Labels are quicker to read than addresses, and mostly tell. */
static unsigned link_indicators(const struct document *document)
{
    enum meaning said = strongest_meaning(document, said_by);
    enum meaning spelled = said == MEANS_LOGOUT ? said : strongest_meaning(document, spelled_by);
    return spelled == MEANS_LOGOUT ? INDICATOR_LOGOUT_LINK : said || spelled ? INDICATOR_LOGIN_LINK : 0;
}

static bool logs_out(const struct form *form)
{
    VEC_EACH (control, &form->controls) {
        if (control->kind == CONTROL_PASSWORD)
            return false;
        bool is_button = control_is_button(control) || control->kind == CONTROL_OTHER;
        bool is_order = control->kind == CONTROL_HIDDEN && parameter_names_command(control->name);
        if ((is_button || is_order) && label_means_logout(button_label(control)))
            return true;
    }
    return url_means_logout(&form->action);
}

bool indicators_is_sparse(const struct document *document)
{
    size_t count = 0;
    VEC_EACH (link, &document->links)
        if (link->role == ROLE_PAGE)
            count++;
    return count <= MAX_SPARSE_LINKS;
}

static bool refreshes_to_login(const struct document *document)
{
    VEC_EACH (link, &document->links)
        if ((link->flags & LINK_OPENS_PAGE) && url_is_part_of_login(&link->url))
            return indicators_is_sparse(document);
    return false;
}

static bool has_logout_command(const struct document *document)
{
    VEC_EACH (label, &document->commands)
        if (label_means_logout(*label))
            return true;
    return false;
}

static unsigned page_indicators(const struct answer *answer)
{
    const struct document *document = answer->document;
    unsigned indicators = link_indicators(document);
    if (indicators & INDICATOR_LOGOUT_LINK)
        return indicators;
    VEC_EACH (form, &document->forms)
        if (logs_out(form))
            return INDICATOR_LOGOUT_LINK;
    struct form_choice choice;
    bool has_form = form_choose_password(answer, &choice) || form_choose_user(answer, &choice);
    /* The script that answers a logout button may also hide it from anonymous visitors. */
    bool offers_login = indicators || document->has_loose_password || (has_form && form_says_login(&choice));
    if (!offers_login && has_logout_command(document))
        return INDICATOR_LOGOUT_LINK;
    if (has_form || document->has_loose_password)
        indicators |= INDICATOR_LOGIN_FORM;
    if (form_choose_provider_button(document, &choice))
        indicators |= INDICATOR_LOGIN_LINK;
    if (refreshes_to_login(document) || form_choose_hand_off(answer, false, &choice))
        indicators |= INDICATOR_HAND_OFF;
    return indicators;
}

/* In any language, a page that is told where its visitor came from means to send them back. */
static bool carries_way_back(const struct url *location, const struct url *from)
{
    bool found = false;
    struct buf decoded = {0};
    str name, value;
    for (str rest = url_query(location); !found && url_query_next(&rest, &name, &value);) {
        decoded.len = 0;
        url_percent_decode(&decoded, value);
        found = str_eq(buf_str(&decoded), url_target(from)) || str_eq(buf_str(&decoded), from->href);
        /* A way back whose own query is not encoded takes up the rest. */
        str tail = str_between(value.ptr, location->href.ptr + location->href.len);
        found |= value.len && (str_eq(tail, url_target(from)) || str_eq(tail, from->href));
    }
    buf_release(&decoded);
    return found;
}

static unsigned redirect_indicators(const struct login_settings *settings, const struct answer *answer)
{
    struct arena arena = {0};
    struct url location;
    unsigned indicators = 0;
    if (response_location(answer->response, answer->url, &arena, &location) == URL_OK) {
        /* Pages below /auth/ redirect among themselves, as any others do. */
        bool enters = url_is_part_of_login(&location) &&
                      (!url_is_part_of_login(answer->url) || !url_same_origin(answer->url, &location));
        if (enters || url_means_login(&location) || carries_way_back(&location, answer->url) ||
            indicators_is_login_page(&settings->url, &location))
            indicators |= INDICATOR_TO_LOGIN;
        if (matches(settings->logged_out_url, location.href))
            indicators |= INDICATOR_SAID_OUT;
    }
    arena_release(&arena);
    return indicators;
}

unsigned indicators_of(const struct login_settings *settings, const struct answer *answer)
{
    unsigned indicators = 0;
    if (matches(settings->logged_out_url, answer->url->href) ||
        matches(settings->logged_out_text, answer->content))
        indicators |= INDICATOR_SAID_OUT;
    if (response_is_redirect(answer->response))
        return indicators | redirect_indicators(settings, answer);
    if (answer->document->kind != DOCUMENT_HTML)
        return indicators;
    if (settings->logged_in_text && answer->content.len)
        indicators |=
            matches(settings->logged_in_text, answer->content) ? INDICATOR_SAID_IN : INDICATOR_SAID_OUT;
    return indicators | page_indicators(answer);
}

bool indicators_show_authenticated(unsigned indicators)
{
    return (indicators & INDICATORS_AUTHENTICATED) && !(indicators & INDICATOR_SAID_OUT);
}

enum login_verdict login_verdict(int status, unsigned indicators)
{
    if (status == 401 || (indicators & INDICATORS_ANONYMOUS))
        return VERDICT_LOGIN_REQUIRED;
    if (status == 429 || status >= 500)
        return VERDICT_UNAVAILABLE;
    if (status >= 400)
        return status == 403 ? VERDICT_FORBIDDEN : status == 404 ? VERDICT_NOT_FOUND : VERDICT_BAD_REQUEST;
    return indicators_show_authenticated(indicators) ? VERDICT_AUTHENTICATED : VERDICT_UNKNOWN;
}

static str path_without_session(const struct url *url)
{
    str path = url_path(url);
    return str_next(&path, ';');
}

/* Takes the next parameter that helps to say which page it is. */
static bool next_naming_parameter(str *rest, str *name, str *value)
{
    while (url_query_next(rest, name, value))
        if (!parameter_names_way_back(*name) && !str_starts(*value, S("/")) &&
            !str_starts_nocase(*value, S("%2F")) && !str_starts(*value, S("http")))
            return true;
    return false;
}

static bool names_same_page(str query, str other_query)
{
    for (;;) {
        str name, value, other_name, other_value;
        bool has_more = next_naming_parameter(&query, &name, &value);
        if (has_more != next_naming_parameter(&other_query, &other_name, &other_value))
            return false;
        if (!has_more)
            return true;
        if (!str_eq(name, other_name) || !str_eq(value, other_value))
            return false;
    }
}

bool indicators_is_login_page(const struct url *login_page, const struct url *url)
{
    if (!login_page->href.len || !(url_same_origin(login_page, url) || url_is_upgrade(login_page, url)) ||
        !str_eq(path_without_session(login_page), path_without_session(url)))
        return false;
    /* One script may serve every page, as index.php does. Then the query tells which is the login. */
    if (url_is_part_of_login(login_page))
        return url_is_part_of_login(url);
    bool is_one_script = str_ends(url_path(url), S("/")) || url_extension(url).len;
    return !is_one_script || names_same_page(url_query(login_page), url_query(url));
}
