#include "auth/browser_policy.h"

#include "auth/form_choice.h"
#include "keywords/login.h"

enum {
    MAX_NAMES = 3, /* a site and its identity provider may each ask for the user name */
    MAX_LINKS = 3,
};

struct situation {
    const struct identity *identity;
    struct login_progress *progress;
    const struct login_view *view;
    bool is_on_site, is_start, is_authenticated, is_asked_to_log_in;
    struct login_decision decision;
};

#define STALL(now, ...) (error_format(&(now)->decision.problem, FAULT_LOGIN, __VA_ARGS__), LOGIN_STALL)

bool browser_is_asked_to_log_in(int status, unsigned indicators)
{
    return verdict_is_refusal(login_verdict(status, indicators)) ||
           ((indicators & INDICATOR_LOGIN_LINK) && !indicators_show_authenticated(indicators));
}

/* What has been sent already, if the page asks for that again; else NULL. */
static const char *refused_answer(const struct login_progress *progress, const struct login_view *view)
{
    bool asks_name_only = !view->asks_password && !view->asks_code;
    if (progress->sent_password && (view->asks_password || asks_name_only))
        return "user name and password";
    if (progress->sent_code && view->asks_code)
        return "one-time code";
    return asks_name_only && (view->was_acted_on || progress->names_sent >= MAX_NAMES) ? "user name" : NULL;
}

static enum login_action answer_form(struct situation *now)
{
    const struct login_view *view = now->view;
    const char *refused = refused_answer(now->progress, view);
    if (!now->identity->password)
        return STALL(now, "%.*s asks for a login; give -u NAME, or leave out --headless",
                     STR_ARG(url_without_query(&view->url)));
    if (!identity_covers(now->identity, &view->url))
        return STALL(now, "the login is on %.*s, which gets the password only with --trust %.*s",
                     STR_ARG(url_origin(&view->url)), STR_ARG(url_origin(&view->url)));
    if (refused && !view->is_final)
        return LOGIN_WAIT;
    if (refused)
        return STALL(now, "the site did not accept the %s%s%.*s", refused,
                     view->alert.len ? "; it says: " : "", STR_ARG(view->alert));
    if (view->asks_code && !view->asks_password && !now->identity->login.totp_key)
        return STALL(now, "the site asks for a one-time code, which --totp-secret would give");
    return LOGIN_FILL_FORM;
}

static bool choose_login_link(struct situation *now)
{
    if (now->progress->links_followed >= MAX_LINKS || now->progress->sent_password || now->view->was_acted_on)
        return false;
    for (; now->decision.label < now->view->label_count; now->decision.label++)
        if (label_means_login(now->view->labels[now->decision.label]))
            return true;
    /* "Sign in with ...", where it is the only one, as in a form login. */
    size_t count = 0;
    for (size_t i = 0; i < now->view->label_count; i++)
        if (label_offers_provider(now->view->labels[i]) && count++ == 0)
            now->decision.label = i;
    return count == 1;
}

/* A page without indicators may be the site itself, or a step such as "approve this on your phone". */
static enum login_action judge_plain_page(const struct situation *now)
{
    const struct login_progress *progress = now->progress;
    const struct login_view *view = now->view;
    if (progress->was_anonymous && view->cookie_hash != progress->anonymous_cookie_hash)
        return now->is_start ? LOGIN_END_LOGGED_IN : view->was_acted_on ? LOGIN_WAIT : LOGIN_VISIT_START;
    if (view->attendance == SILENT)
        return LOGIN_END_ASK_PERSON;
    return view->attendance == UNATTENDED && !progress->sent_password ? LOGIN_END_NOT_FOUND : LOGIN_WAIT;
}

static void note_anonymous(const struct situation *now, bool shows_form)
{
    struct login_progress *progress = now->progress;
    if (!progress->was_anonymous) {
        progress->anonymous_cookie_hash = now->view->cookie_hash;
        progress->start_is_private = !now->identity->login.url.href.len && !progress->links_followed &&
                                     (shows_form || !now->is_on_site);
    }
    progress->was_anonymous = true;
    if (shows_form && !progress->login_page.href.len)
        progress->login_page = now->view->url;
}

/* Many pages have a field for an address or a code. It is a login's step only where a login is going on. */
static bool shows_login_form(const struct situation *now)
{
    const struct login_view *view = now->view;
    if (view->asks_password)
        return !now->is_authenticated || !now->is_on_site;
    if (view->asks_code)
        return now->progress->was_anonymous && !(now->is_authenticated && now->is_start);
    bool is_on_the_way = !now->is_on_site || url_means_login(&view->url) || now->progress->links_followed;
    return view->asks_user && !now->is_authenticated &&
           (is_on_the_way || (!now->progress->sent_password && !now->is_asked_to_log_in &&
                              now->identity->password && view->is_final));
}

static enum login_action choose_action(struct situation *now)
{
    const struct login_view *view = now->view;
    bool shows_form = now->decision.shows_form = shows_login_form(now);
    bool may_act = view->attendance == UNATTENDED ||
                   (view->attendance == ATTENDED && now->identity->password && !view->is_stalled);
    bool is_anonymous = shows_form || !now->is_on_site || (now->is_asked_to_log_in && !now->is_authenticated);
    if (is_anonymous)
        note_anonymous(now, shows_form);
    else if (now->is_authenticated)
        return LOGIN_END_LOGGED_IN;
    if (shows_form && may_act)
        return answer_form(now);
    if (may_act && choose_login_link(now))
        return LOGIN_CLICK;
    if (!view->is_final)
        return LOGIN_WAIT;
    if (view->status >= 400 && view->attendance != ATTENDED)
        return STALL(now, "the login ends at %.*s, which answers %d", STR_ARG(url_without_query(&view->url)),
                     view->status);
    if (!is_anonymous && view->status < 400)
        return judge_plain_page(now);
    if (view->attendance == UNATTENDED && !now->progress->sent_password)
        return STALL(now,
                     "there is no login form on %.*s; --login-url names its page, and without --headless "
                     "you can log in by hand",
                     STR_ARG(url_without_query(&view->url)));
    return view->attendance == SILENT ? LOGIN_END_ASK_PERSON : LOGIN_WAIT;
}

struct login_decision browser_decide(const struct identity *identity, struct login_progress *progress,
                                     const struct login_view *view, unsigned indicators)
{
    struct situation now = {.identity = identity, .progress = progress, .view = view};
    now.is_on_site = login_site_has(&view->start, &view->url);
    now.is_start = now.is_on_site && str_eq(url_path(&view->url), url_path(&view->start));
    now.is_authenticated = indicators_show_authenticated(indicators);
    now.is_asked_to_log_in = browser_is_asked_to_log_in(200, indicators); /* the status is judged apart */
    if (view->is_stable)
        now.decision.action = choose_action(&now);
    else if (view->asks_password) /* a password manager may send the form before it is stable */
        note_anonymous(&now, true);
    return now.decision;
}

bool browser_visit_succeeded(enum attendance attendance, const struct url *start, bool start_redirects,
                             const struct url *end)
{
    return (start_redirects && str_eq(end->href, start->href)) ||
           (attendance != ATTENDED && !url_means_login(end));
}
