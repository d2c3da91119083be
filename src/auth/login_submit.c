/* Sending the forms of a login. Every secret leaves through here. */
#include "auth/login_state.h"

#include <time.h>

#include "auth/form_fields.h"
#include "auth/form_fill.h"
#include "auth/totp.h"
#include "keywords/forms.h"
#include "keywords/login.h"

enum {
    MAX_REFUSALS = 3,
    MAX_CONFIRMATIONS = 3,
    FORM_TEXT_LIMIT = 16384,
    FORM_SOURCE_LIMIT = 1 << 18,
    BARE_PAGE_LIMIT = 600, /* bytes of text on a page that only redirects */
};

static const char *const form_purposes[] = {
    [FORM_PASSWORD] = "login form",           [FORM_USER] = "form for the user name",
    [FORM_CODE] = "form for a one-time code", [FORM_QUESTION] = "form that --login-field answers",
    [FORM_HAND_OFF] = "single-sign-on form",  [FORM_CONFIRMATION] = "confirmation form",
};

/* A try counts as refused until it is known to have worked, so that no way of failing escapes the count. */
static bool spend_try(struct login *login)
{
    struct login_memory *memory = login->plan.memory;
    if (!login->has_spent_try && memory->refusals >= MAX_REFUSALS) {
        login_end(
            login, LOGIN_FAILED,
            "the password was refused %d times, and is not sent again lest the account be locked; check it",
            MAX_REFUSALS);
        return false;
    }
    if (!login->has_spent_try)
        memory->refusals++;
    login->has_spent_try = true;
    return true;
}

static void send_credentials(struct login *login, struct request *request)
{
    VEC_EACH (header, &login->settings->headers)
        request_set_header(&login->arena, request, header->name, secret_reveal(header->value));
    login->stage = STAGE_ANSWERING;
    login->was_redirected = login->was_sent_to_login = login->was_said_out = login->was_moved_on = false;
    login_send(login, request);
}

void login_post_data(struct login *login)
{
    const struct url *url = login->settings->url.href.len ? &login->settings->url : &login->plan.start;
    if (!login_trusts(login, url) || !spend_try(login))
        return;
    struct request request = form_post(&login->arena, url, secret_reveal(login->settings->data));
    login->submissions[FORM_PASSWORD]++;
    send_credentials(login, &request);
}

static bool is_given(const struct login *login, const struct control *control)
{
    return login_field_value(login->settings, control->name) != NULL;
}

static void describe(struct login *login, const struct form_choice *choice)
{
    struct buf names = {0};
    VEC_EACH (control, &choice->form->controls)
        if (control->name.len)
            buf_printf(&names, "%s%.*s", names.len ? ", " : ", with the fields ", STR_ARG(control->name));
    login_trace(login, "Found a %s%s", form_purposes[choice->kind], buf_cstr(&names));
    buf_release(&names);
}

/* To recognise the form if it comes back, and for the error message. */
static void remember_form(struct login *login, const struct answer *answer, const struct form_choice *choice)
{
    login->form_text = arena_str(&login->arena, str_head(answer->document->text.plain, FORM_TEXT_LIMIT));
    login->form_source =
        answer->content.len <= FORM_SOURCE_LIMIT ? arena_str(&login->arena, answer->content) : S("");
    if (!login->form_page.href.len && login_site_has(&login->plan.start, answer->url))
        login->form_page = url_copy(&login->arena, answer->url);
    login->unfilled = S("");
    login->was_forced_to_post =
        choice->password && !form_asks_for_post(choice) && !login->settings->password_in_url;
    if (choice->user)
        login->user_field = arena_str(&login->arena, choice->user->name);
    VEC_EACH (control, &choice->form->controls) {
        bool is_filled = control == choice->user || control == choice->password || control->value.len ||
                         (control == choice->code && login->settings->totp_key) || is_given(login, control);
        if (control_takes_text(control) && !is_filled && !control_is_hint(choice->form, control))
            login->unfilled = arena_str(&login->arena, control->name);
    }
}

/* No server reads a field without a name, nor a form without a method in an application's template. */
static bool is_sent_by_script(const struct answer *answer, const struct form_choice *choice)
{
    return choice->password &&
           (!choice->password->name.len || (answer->document->is_shell && !choice->form->is_post));
}

/* Fails the login if the form asks for what was not given. */
static bool can_answer(struct login *login, const struct answer *answer, const struct form_choice *choice)
{
    const struct identity *identity = login->plan.identity;
    const char *lack = NULL;
    if (choice->kind == FORM_CODE && !login->settings->totp_key && !is_given(login, choice->code))
        lack = "asks for a one-time code; give the key with --totp-secret, or log in with --browser";
    else if (is_sent_by_script(answer, choice) && !login->settings->fields.count)
        lack = "is sent by a script; log in with --browser";
    else if (choice->kind <= FORM_USER && !identity->password && !login->settings->fields.count)
        lack = "asks for an account; name one with --user";
    if (lack)
        login_end(login, LOGIN_FAILED, "the form at %.*s %s", URL_ARG(answer->url), lack);
    return !lack;
}

static struct form_entries entries_for(struct login *login, const struct answer *answer,
                                       const struct form_choice *choice)
{
    const struct identity *identity = login->plan.identity;
    const struct login_settings *settings = login->settings;
    struct form_choice named;
    bool is_named =
        settings->form.len && form_choose_named(answer, settings->form, &named) && named.form == choice->form;
    struct form_entries entries = {
        .user = identity->user.len ? identity->user : (str){0},
        .password = identity->password ? secret_reveal(identity->password) : (str){0},
        .overrides = settings,
        .adds_fields = choice->kind == FORM_PASSWORD || is_named,
    };
    if (choice->code && settings->totp_key && !is_given(login, choice->code)) {
        struct totp code = totp_next(secret_reveal(settings->totp_key), settings->totp_format, time(NULL),
                                     &login->plan.memory->last_totp_period);
        entries.code = arena_str(&login->arena, str_of(code.digits));
        login->step.wait = (double)code.wait;
        if (code.wait)
            login_trace(login, "Waiting %d seconds for a code that has not been used", (int)code.wait);
    }
    return entries;
}

void login_submit(struct login *login, const struct answer *answer, const struct form_choice *choice)
{
    bool takes_entries = choice->kind < FORM_HAND_OFF;
    describe(login, choice);
    if (!login_trusts(login, answer->url) || !can_answer(login, answer, choice))
        return;
    struct form_entries entries =
        takes_entries ? entries_for(login, answer, choice) : (struct form_entries){0};
    struct request request;
    if (!form_fill(&login->arena, answer, choice, &entries, &request)) {
        login_end(login, LOGIN_FAILED, "the form at %.*s is sent by a script; log in with --browser",
                  URL_ARG(answer->url));
        return;
    }
    if (!login_trusts(login, &request.url) || (entries.adds_fields && !spend_try(login)))
        return;
    login->submissions[choice->kind]++;
    if (takes_entries) {
        remember_form(login, answer, choice);
        send_credentials(login, &request);
    } else {
        login->has_met_provider = true;
        login_send(login, &request);
    }
}

/* A page with content of its own may refresh too, long after, to say that time is up. */
static const struct link *onward_refresh(const struct login *login, const struct answer *answer)
{
    bool is_bare =
        answer->document->text.plain.len <= BARE_PAGE_LIMIT && indicators_is_sparse(answer->document);
    VEC_EACH (link, &answer->document->links) {
        const struct url *url = &link->url;
        if ((link->flags & LINK_OPENS_PAGE) && url->href.len && url_is_http(url) && !url_means_logout(url) &&
            !str_eq(url->href, answer->url->href) &&
            (is_bare || (login->stage == STAGE_SEEKING && url_is_part_of_login(url))))
            return link;
    }
    return NULL;
}

bool login_pass_through(struct login *login, const struct login_page *page)
{
    struct form_choice choice;
    bool at_provider = !page->is_on_site && identity_covers(login->plan.identity, page->answer->url);
    bool has_begun = login->stage != STAGE_SEEKING || login->was_sent_to_login;
    if (form_choose_hand_off(page->answer, at_provider && has_begun, &choice) ||
        (has_begun && !login->was_refused && (login->stage != STAGE_SEEKING || at_provider) &&
         login->submissions[FORM_CONFIRMATION] < MAX_CONFIRMATIONS &&
         form_choose_confirmation(page->answer, at_provider, &choice))) {
        login->was_sent_to_login |= login->stage == STAGE_SEEKING;
        login_submit(login, page->answer, &choice);
        return true;
    }
    const struct link *refresh = onward_refresh(login, page->answer);
    if (!refresh)
        return false;
    login->was_redirected = true;
    login->was_sent_to_login |= url_is_part_of_login(&refresh->url);
    login->was_moved_on |= login->stage == STAGE_ANSWERING;
    login_trace(login, "It refreshes to %.*s", URL_ARG(&refresh->url));
    login_get(login, &refresh->url);
    return true;
}
