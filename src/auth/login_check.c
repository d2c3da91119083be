/* Whether a login worked, and if not, why. */
#include "auth/login_state.h"

#include "auth/login_words.h"
#include "keywords/login.h"

enum {
    SITE_ERROR_LIMIT = 300,
    LINES_SEARCHED = 200,
    SIGNS_OF_STRANGER = SIGN_LOGIN_LINK | SIGN_LOGIN_FORM | SIGN_HAND_OFF,
};

static bool is_success(int status)
{
    return status >= 200 && status < 300;
}

struct sight login_sight(struct login *login, const struct login_page *page)
{
    const struct answer *answer = page->answer;
    bool is_login =
        url_is_part_of_login(answer->url) || signs_is_login_page(&login->step.login_page, answer->url);
    return (struct sight){
        .is_known = true,
        .url = url_copy(&login->arena, answer->url),
        .status = answer->response->status,
        .signs = page->signs,
        .is_at_login =
            login->was_sent_to_login && (is_login || !page->is_on_site || (page->signs & SIGN_LOGIN_FORM)),
        .text = answer->document->print.whole,
    };
}

/* Only what a GET brought can be asked for again. */
static bool can_be_landing(const struct login *login, const struct login_page *page)
{
    bool is_form_answer =
        login->step.request.method || (login->stage == STAGE_ANSWERING && !login->was_redirected);
    return page->is_on_site && is_success(page->answer->response->status) && !is_form_answer;
}

void login_succeed(struct login *login, enum login_outcome outcome, const struct login_page *page,
                   const char *evidence)
{
    struct login_step *step = &login->step;
    bool takes_page = page && can_be_landing(login, page) && (page->is_member || !login->was_welcomed) &&
                      !(page->signs & SIGN_LOGIN_FORM);
    step->landing = takes_page ? url_copy(&login->arena, page->answer->url) : login->last_stop;
    step->signs = takes_page ? page->signs : login->last_stop_signs;
    if (str_eq(step->landing.href, step->login_page.href))
        step->login_page = (struct url){0};
    if (login->has_spent_try)
        login->plan.memory->refusals = 0;
    login_end(login, outcome, "%s", "");
    login_narrate(login, "Logged in: %s", evidence);
}

static void add_if_new(struct buf *message, str form_text, str line)
{
    line = str_trim(line);
    if (line.len && message->len + line.len < SITE_ERROR_LIMIT && str_find(form_text, line) == STR_NONE &&
        str_find(buf_str(message), line) == STR_NONE)
        buf_printf(message, "%s%.*s", message->len ? " " : "", STR_ARG(line));
}

/* A script may be what shows the error. Its string is a sentence that the form's page did not hold. */
static void add_scripted_error(struct buf *message, str form_source, str source)
{
    for (int strings = 0; strings < LINES_SEARCHED && str_find(source, S("(\"")) != STR_NONE; strings++) {
        source = str_skip(source, str_find(source, S("(\"")) + 2);
        str string = str_next(&source, '"');
        if (str_find_char(string, ' ') != STR_NONE && str_find_char(string, '<') == STR_NONE)
            add_if_new(message, form_source, string);
    }
}

/* What the page marks as an error; failing that, what it says that the form's page did not. */
static str site_error_in(struct login *login, const struct answer *answer)
{
    const struct document *document = answer->document;
    struct buf message = {0};
    for (size_t i = 0; i < MIN(document->alerts.count, LINES_SEARCHED); i++)
        add_if_new(&message, login->form_text, document->alerts.items[i]);
    str rest = message.len ? S("") : document->text.plain, line;
    for (int lines = 0; lines < LINES_SEARCHED && str_next_line(&rest, &line); lines++)
        add_if_new(&message, login->form_text, line);
    if (!message.len && login->form_source.len)
        add_scripted_error(&message, login->form_source, answer->content);
    str text = arena_str(&login->arena, buf_str(&message));
    buf_release(&message);
    return text;
}

static const char *remedy_for(struct login *login)
{
    if (login->submissions[FORM_CODE])
        return "check --totp-secret, and this machine's clock";
    if (mentions(login->unfilled, "captcha") || mentions(login->site_error, "captcha javascript"))
        return "log in with --browser";
    if (mentions(login->unfilled, "otp 2fa mfa"))
        return "check the password, and give the key for one-time codes with --totp-secret";
    if (login->unfilled.len)
        return arena_printf(
            &login->arena,
            "check the user name and the password, or fill in what stayed empty with --login-field "
            "'%.*s=VALUE'",
            STR_ARG(login->unfilled));
    if (login->was_refused)
        return "check the user name and the password; if they are right, try --login-form, --login-field or "
               "--browser";
    return "check the user name and the password; if they are right, name a text that only members see with "
           "--logged-in-text, or try --browser";
}

static void fail(struct login *login, const char *cause)
{
    if (login->was_refused)
        cause = "the site refused the login";
    if (login->site_error.len)
        cause = arena_printf(&login->arena, "%s (it says: \"%.*s\")", cause, STR_ARG(login->site_error));
    login_end(login, LOGIN_FAILED, "%s; %s", cause, remedy_for(login));
}

void login_look_again(struct login *login)
{
    login->stage = STAGE_CHECKING;
    login->was_redirected = login->was_sent_to_login = login->was_said_out = false;
    login_narrate(login, "Checking the login on %.*s", PLACE_ARG(&login->plan.start));
    login_send(login, &(struct request){.url = login->plan.start});
}

void login_arrive(struct login *login, const struct login_page *page)
{
    const struct answer *answer = page->answer;
    int status = answer->response->status;
    bool is_error = status >= 400 && !login->was_redirected;
    login->was_welcomed = page->is_member && page->is_on_site;
    login->was_refused |= !page->is_member && (is_error || (page->signs & SIGN_LOGIN_FORM));
    if (!page->is_member)
        login->site_error = site_error_in(login, answer);
    if (can_be_landing(login, page) &&
        (page->is_member || !(page->signs & (SIGNS_OF_STRANGER | SIGN_SAID_OUT))) &&
        !url_is_part_of_login(answer->url)) {
        login->last_stop = url_copy(&login->arena, answer->url);
        login->last_stop_signs = page->signs;
    }
    if (!login->step.request.method && login->was_redirected &&
        str_eq(answer->url->href, login->plan.start.href))
        login_check(login, page);
    else
        login_look_again(login);
}

static bool was_turned_away(const struct sight *sight)
{
    return sight->is_at_login || sight->status >= 400 || (sight->signs & SIGN_LOGIN_FORM);
}

/* For a site that shows no logout link: why its start page proves the login, or NULL if it does not. */
static const char *proof_by_comparison(const struct login *login, const struct sight *now)
{
    const struct sight *before = &login->stranger;
    if (now->is_at_login || (now->signs & (SIGN_LOGIN_FORM | SIGN_HAND_OFF)) || now->status == 401 ||
        now->status >= 500)
        return NULL;
    if (!before->is_known) {
        bool is_plain = is_success(now->status) && !(now->signs & SIGN_LOGIN_LINK);
        bool was_accepted =
            !login->was_refused && (login->has_spent_try ? login->was_moved_on : login->was_sent_to_login);
        return is_plain && was_accepted ? "the start page asks for no login" : NULL;
    }
    if (was_turned_away(before) && is_success(now->status))
        return "the start page, which turned a stranger away, now opens";
    if (login->was_refused || (now->signs & SIGN_LOGIN_LINK))
        return NULL;
    if (before->is_at_login || (before->signs & SIGNS_OF_STRANGER))
        return "the start page no longer asks for a login";
    bool differs = now->status != before->status || now->text != before->text;
    return differs && is_success(now->status) ? "the start page is not what a stranger sees" : NULL;
}

static void fail_unproven(struct login *login, int status)
{
    fail(login,
         arena_printf(&login->arena, "after the login, %.*s (status %d) still answers as to a stranger",
                      PLACE_ARG(&login->plan.start), status));
}

/* The start page may be the same for all. The page that the login led to may not. */
static void look_as_stranger(struct login *login)
{
    login->stage = STAGE_COMPARING;
    login->step.as_stranger = true;
    login_narrate(login, "Checking that a stranger cannot open %.*s", PLACE_ARG(&login->last_stop));
    login_send(login, &(struct request){.url = login->last_stop});
}

void login_compare(struct login *login, const struct answer *answer)
{
    int status = answer->response->status;
    if (signs_of(login->settings, answer) & (SIGN_TO_LOGIN | SIGN_LOGIN_FORM) || status == 401 ||
        status == 403 || status == 404)
        login_succeed(login, LOGIN_WORKED, NULL, "the page after the login turns a stranger away");
    else
        fail_unproven(login, login->stranger.status);
}

void login_check(struct login *login, const struct login_page *page)
{
    struct sight now = login_sight(login, page);
    bool starts_at_login =
        url_means_login(&login->plan.start) || signs_is_login_page(&login->settings->url, &login->plan.start);
    const char *proof = NULL;
    if (page->is_member && page->is_on_site)
        proof = page->signs & SIGN_SAID_IN ? "the start page has the --logged-in-text"
                                           : "the start page has a logout link";
    else if (login->was_welcomed && !now.is_at_login)
        proof = "the page after the login is a member's";
    else if (starts_at_login && login->last_stop.href.len && login->was_moved_on && !login->was_refused)
        proof = "the login page led on to the site";
    else if (!(page->signs & SIGN_SAID_OUT) && !login->was_said_out)
        proof = proof_by_comparison(login, &now);
    if (proof)
        login_succeed(login, LOGIN_WORKED, page, proof);
    else if (login->last_stop.href.len && login->stranger.is_known && !login->was_refused &&
             !now.is_at_login && !(page->signs & SIGN_SAID_OUT) &&
             !str_eq(login->last_stop.href, now.url.href))
        look_as_stranger(login);
    else
        fail_unproven(login, now.status);
}
