/* The stages of a login, and the walk from one form to the next. */
#include "auth/login_state.h"

#include "auth/form_fields.h"
#include "keywords/forms.h"

struct login *login_new(const struct login_plan *plan)
{
    struct login *login = mem_zeroed(1, sizeof *login);
    login->plan = *plan;
    login->plan.start = url_copy(&login->arena, &plan->start);
    login->plan.login_page = url_copy(&login->arena, &plan->login_page);
    login->settings = &plan->identity->login;
    return login;
}

void login_free(struct login *login)
{
    if (!login)
        return;
    map_release(&login->anonymous_links);
    arena_release(&login->arena);
    free(login);
}

const struct login_step *login_begin(struct login *login)
{
    const struct url *login_url = &login->settings->url;
    login->step.login_page = *login_url;
    if (login->plan.login_page.href.len && !login_url->href.len)
        VEC_PUSH_IN(&login->arena, &login->candidates, login->plan.login_page);
    if (login->settings->data)
        login_post_data(login);
    else
        login_get(login, login_url->href.len ? login_url : &login->plan.start);
    return &login->step;
}

/* The page that asks for a code may offer to log out, as the way to cancel. */
static bool asks_for_code(const struct login *login, const struct login_page *page,
                          struct form_choice *choice)
{
    const struct answer *answer = page->answer;
    if (!page->is_authenticated)
        return form_choose_code(answer, false, choice);
    if (page->indicators & INDICATOR_SAID_IN || text_mentions(url_path(answer->url), WORDS_CODE_SETTINGS))
        return false;
    bool is_step = !login->was_redirected || url_is_part_of_login(answer->url);
    bool is_sparse =
        indicators_is_sparse(answer->document) && !str_eq(answer->url->href, login->plan.start.href);
    return (is_step || is_sparse) && form_choose_code(answer, !url_is_part_of_login(answer->url), choice);
}

static bool asks_for_more(const struct login *login, const struct login_page *page,
                          struct form_choice *choice)
{
    const struct answer *answer = page->answer;
    if (asks_for_code(login, page, choice))
        return true;
    if (page->is_authenticated)
        return false;
    bool is_credentials = login_choose_form(login, answer, choice);
    /* A lone field after the password asks for something new, unless it took the user name before. */
    if (is_credentials && (choice->kind != FORM_USER || !login->submissions[FORM_PASSWORD] ||
                           str_eq(choice->user->name, login->user_field)))
        return true;
    return form_choose_question(answer->document, login->settings, choice) || is_credentials;
}

/* No form is sent twice, and none that comes before one already sent: that is how a site refuses. */
static bool is_due(const struct login *login, enum form_kind kind)
{
    if (login->submissions[kind] || login->was_refused)
        return false;
    if (kind == FORM_USER || kind == FORM_PASSWORD)
        return login->stage == STAGE_ANSWERING && !login->submissions[FORM_PASSWORD];
    return true;
}

static void note_unanswered_field(struct login *login, const struct answer *answer)
{
    if (!url_is_part_of_login(answer->url) || answer->document->forms.count != 1)
        return;
    VEC_EACH (control, &answer->document->forms.items->controls) {
        if (control_takes_text(control) && control->name.len) {
            login->unfilled = arena_str(&login->arena, control->name);
            login->has_further_question = true;
        }
    }
}

static void go_on(struct login *login, const struct login_page *page)
{
    struct form_choice choice;
    bool asks = asks_for_more(login, page, &choice);
    if (asks && is_due(login, choice.kind)) {
        login_submit(login, page->answer, &choice);
        return;
    }
    if (!asks && !(page->is_authenticated && page->is_on_site) && login_pass_through(login, page))
        return;
    struct login_page last = *page;
    if (asks && choice.kind == FORM_CODE) {
        last.is_authenticated = false;
        last.indicators |= INDICATOR_LOGIN_FORM;
    }
    /* The indicators leave out the form of a page that has a logout link too. */
    if (asks && choice.kind == FORM_PASSWORD && !login->was_moved_on)
        last.indicators |= INDICATOR_LOGIN_FORM;
    if (login->stage == STAGE_CHECKING) {
        login_check(login, &last);
        return;
    }
    bool is_new_field = asks && choice.kind == FORM_USER && !str_eq(choice.user->name, login->user_field);
    if (!asks || is_new_field) {
        note_unanswered_field(login, page->answer);
        VEC_EACH (form, &page->answer->document->forms)
            login->wants_new_password |= form_count_controls(form, control_is_password) > 1;
    }
    login_arrive(login, &last);
}

static struct login_page read_page(const struct login *login, const struct answer *answer)
{
    unsigned indicators = indicators_of(login->settings, answer);
    unsigned telling =
        INDICATOR_SAID_IN |
        (login->anonymous_sees_logout ? 0 : INDICATOR_LOGOUT_LINK & ~login->anonymous.indicators);
    return (struct login_page){
        .answer = answer,
        .indicators = indicators,
        .is_on_site = login_site_has(&login->plan.start, answer->url),
        .is_authenticated = (indicators & telling) && !(indicators & INDICATOR_SAID_OUT),
    };
}

static void read_answer(struct login *login, const struct answer *answer)
{
    struct login_page page = read_page(login, answer);
    login->referrer = url_copy(&login->arena, answer->url);
    if (login->stage == STAGE_SEEKING) {
        login_note_anonymous_links(login, answer);
        login_seek(login, &page);
    } else if (!login_seek_again(login, answer)) {
        login_note_page(login, &page);
        go_on(login, &page);
    }
}

const struct login_step *login_advance(struct login *login, const struct answer *answer)
{
    const struct response *response = answer->response;
    const char *method = login->step.request.method;
    bool is_redirect = response_is_redirect(response);
    login_trace(login, "%s %.*s: %d", method ? method : "GET", URL_ARG(answer->url), response->status);
    login->step.wait = 0;
    if (login->stage == STAGE_COMPARING || login->stage == STAGE_EXPLORING) {
        (login->stage == STAGE_COMPARING ? login_compare : login_explore)(login, answer);
        return &login->step;
    }
    login->has_met_provider |= !login_site_has(&login->plan.start, answer->url);
    bool sets_cookie = headers_get(&response->headers, S("Set-Cookie")).ptr;
    login->was_given_cookie |= sets_cookie;
    if (login->stage == STAGE_ANSWERING)
        login->was_moved_on |= is_redirect || sets_cookie;
    if (is_redirect)
        login_redirect(login, answer);
    else
        read_answer(login, answer);
    if (login->stage == STAGE_SEEKING &&
        (login->step.outcome == LOGIN_FAILED || login->step.outcome == LOGIN_NOT_FOUND))
        login_return_to_form(login);
    return &login->step;
}
