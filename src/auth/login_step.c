/* The steps that a login can take, and the checks on each. */
#include "auth/login_state.h"

#include "auth/form_fill.h"
#include "keywords/forms.h"
#include "keywords/login.h"

enum {
    MAX_REQUESTS = 50
};

PRINTF_LIKE(2, 0) static str format_masked(struct arena *arena, const char *format, va_list arguments)
{
    struct buf text = {0}, masked = {0};
    buf_vprintf(&text, format, arguments);
    secrets_mask(&masked, buf_str(&text));
    buf_release(&text);
    return arena_take_buf(arena, &masked);
}

void login_trace(struct login *login, const char *format, ...)
{
    if (!login->plan.trace)
        return;
    va_list arguments;
    va_start(arguments, format);
    login->plan.trace(login->plan.context, format_masked(&login->arena, format, arguments));
    va_end(arguments);
}

void login_end(struct login *login, enum login_outcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    login->step.outcome = outcome;
    login->step.request = (struct request){0};
    login->step.problem = format_masked(&login->arena, format, arguments);
    va_end(arguments);
}

bool login_trusts(struct login *login, const struct url *url)
{
    if (identity_covers(login->plan.identity, url))
        return true;
    login_end(login, LOGIN_FAILED,
              "the login goes through %.*s, which is not trusted and got no credentials; if it should, add "
              "--trust %.*s",
              STR_ARG(url_origin(url)), STR_ARG(url_origin(url)));
    return false;
}

void login_send(struct login *login, const struct request *request)
{
    if (++login->requests > MAX_REQUESTS) {
        login_end(
            login,
            login->stage == STAGE_SEEKING && !login->was_sent_to_login ? LOGIN_NOT_FOUND : LOGIN_FAILED,
            "the way to the login and back has no end after %d requests, the last to %.*s; try --login-url "
            "or --browser",
            MAX_REQUESTS, URL_ARG(&request->url));
        return;
    }
    login->step.outcome = LOGIN_CONTINUES;
    login->step.request = *request;
}

static bool holds(str text, const struct secret *secret)
{
    return secret_reveal(secret).len && str_eq(text, secret_reveal(secret));
}

/* A site may copy a GET form's query into a redirect. Masking alone would miss a short password. */
static bool carries_secret(const struct login *login, const struct url *url)
{
    struct buf text = {0};
    secrets_mask(&text, url_target(url));
    bool found = str_find(buf_str(&text), S("***")) != STR_NONE;
    str name, value;
    for (str rest = url_query(url); !found && url_query_next(&rest, &name, &value);) {
        text.len = 0;
        url_form_decode(&text, value);
        found = holds(buf_str(&text), login->plan.identity->password) ||
                holds(buf_str(&text), login_field_value(login->settings, name));
    }
    buf_release(&text);
    return found;
}

void login_get(struct login *login, const struct url *url)
{
    if (login->stage == STAGE_CHECKING && login_avoids(login, url))
        return;
    if (login->stage != STAGE_SEEKING && carries_secret(login, url) && !login_trusts(login, url))
        return;
    struct request request = {.url = url_copy(&login->arena, url)};
    /* Only a step of the login gets one. A page of the site might take it as leave to act. */
    bool is_step = login->stage == STAGE_SEEKING || url_is_part_of_login(url);
    if (is_step && login->referrer.href.len && identity_covers(login->plan.identity, url) &&
        !carries_secret(login, &login->referrer))
        request_set_referrer(&login->arena, &request, &login->referrer);
    login_send(login, &request);
}

static void note_redirect(struct login *login, const struct answer *answer, const struct url *location)
{
    unsigned indicators = indicators_of(login->settings, answer);
    login->was_redirected = true;
    login->was_sent_to_login |= (indicators & INDICATOR_TO_LOGIN) != 0;
    login->was_said_out |= (indicators & INDICATOR_SAID_OUT) != 0;
    if (login->stage == STAGE_SEEKING && (indicators & INDICATOR_TO_LOGIN) &&
        !login->step.login_page.href.len && !login->has_met_provider)
        login->step.login_page = *location;
}

void login_redirect(struct login *login, const struct answer *answer)
{
    struct request request = login->step.request;
    int status = answer->response->status;
    if (response_location(answer->response, answer->url, &login->arena, &request.url) != URL_OK ||
        !url_is_http(&request.url) || (login->stage != STAGE_SEEKING && url_means_logout(&request.url))) {
        login_end(login, login->stage == STAGE_SEEKING ? LOGIN_NOT_FOUND : LOGIN_FAILED,
                  "%.*s redirects to where a login cannot follow; try --login-url or --browser",
                  URL_ARG(answer->url));
        return;
    }
    note_redirect(login, answer, &request.url);
    if (!request.method || (status != 307 && status != 308))
        login_get(login, &request.url);
    else if (login_trusts(login, &request.url))
        login_send(login, &request);
}
