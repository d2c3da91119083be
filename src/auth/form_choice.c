/* The forms that ask for something: a password, a user name, a code. */
#include "auth/form_choice.h"

#include <limits.h>

#include "auth/login_words.h"
#include "auth/totp.h"
#include "keywords/login.h"

/* What forms with a password or an e-mail field are for, when it is not logging in. */
static const char other_purposes[] = "regist signup sign_up sign-up join create newuser subscri newsletter "
                                     "forgot lostpass reset recover remind "
                                     "resend magic change delete search contact comment invit";
static const char other_buttons[] =
    "regist signup join creat subscri abonn forgot reset remind change update save delete remove "
    "search suche cancel abbrechen annuler inscri cadastr регистрац 注册 登録";
static const char code_names[] =
    "otp totp otc 2fa mfa tfa twofactor two_factor two-factor onetime one_time one-time "
    "authenticator oathtoken authcode auth_code verificationcode verification_code";

static bool control_mentions(const struct control *control, const char *parts)
{
    return mentions(control->name, parts) || mentions(control->id, parts);
}

static bool is_password(const struct control *control)
{
    return control->kind == CONTROL_PASSWORD && control_takes_text(control);
}

static bool is_plainly_code(const struct control *control)
{
    return control_takes_text(control) && !control_mentions(control, "backup recovery scratch") &&
           (mentions(control->autocomplete, "one-time-code") || mentions_word(control->name, code_names) ||
            mentions_word(control->id, code_names));
}

static bool is_search_box(const struct control *control)
{
    return str_eq_nocase(control->type, S("search")) || str_is_one_of(control->name, "q s query keywords") ||
           control_mentions(control, "search");
}

static bool is_other_button(const struct control *button)
{
    str label = button_label(button);
    return !label_means_login(label) &&
           (mentions(label, other_buttons) || str_find_nocase(label, S("sign up")) != STR_NONE ||
            control_mentions(button, "search cancel forgot regist resend"));
}

static bool is_login_button(const struct control *button)
{
    return button &&
           (label_means_login(button_label(button)) || control_mentions(button, "login logon signin"));
}

/* Of the path, only its end tells: /registry/login is a login. */
static bool has_other_purpose(const struct form *form)
{
    str path = url_path(&form->action);
    size_t last_slash = str_find_last(str_head(path, path.len - 1), '/');
    return mentions(form->id, other_purposes) || mentions(form->name, other_purposes) ||
           mentions(str_skip(path, last_slash), other_purposes);
}

static bool is_named_login(const struct form *form)
{
    static const char names[] = "login logon signin sign_in sign-in";
    return mentions(form->id, names) || mentions(form->name, names) || url_is_part_of_login(&form->action);
}

/* The first button, as Enter would press, unless that is for something else which shares the form. */
static const struct control *button_for(const struct form *form, const struct control *field)
{
    const struct control *first = NULL, *fitting = NULL;
    VEC_EACH (control, &form->controls) {
        if (!control_is_button(control))
            continue;
        first = first ? first : control;
        if (!fitting && field && control > field && !is_other_button(control))
            fitting = control;
    }
    bool is_first_unfit =
        fitting && (is_other_button(first) || (is_login_button(fitting) && !is_login_button(first)));
    return is_first_unfit ? fitting : first;
}

static int user_field_score(const struct control *control)
{
    if (control->kind != CONTROL_TEXT || !control_takes_text(control) || is_search_box(control) ||
        is_plainly_code(control) || control_mentions(control, "honey captcha trap blank"))
        return INT_MIN;
    int score = mentions(control->autocomplete, "username") ? 6 : 0;
    score -= control->is_tucked_away ? 12 : 0;
    if (control_mentions(control, "domain tenant company server realm website url"))
        score -= 3;
    else if (control_mentions(control, "user login logon account ident uid") ||
             str_eq(control->name, S("log")))
        score += 4;
    else if (control_mentions(control, "mail") || str_eq_nocase(control->type, S("email")))
        score += 3;
    return score;
}

bool form_says_login(const struct form_choice *choice)
{
    return is_named_login(choice->form) || is_login_button(choice->button) ||
           (choice->user && user_field_score(choice->user) > 0);
}

/* Among equals, the nearest before `end`. A button ends an earlier part of a page-wide form. */
static const struct control *user_field_before(const struct form *form, const struct control *end)
{
    const struct control *best = NULL;
    int best_score = INT_MIN + 1;
    bool is_past_button = false;
    for (const struct control *control = form->controls.items; control < end; control++) {
        int score = user_field_score(control);
        is_past_button |= control_is_button(control);
        if (score >= best_score || (is_past_button && score > INT_MIN)) {
            best = control;
            best_score = score;
            is_past_button = false;
        }
    }
    return best;
}

static const struct control *first_control(const struct form *form, bool (*fits)(const struct control *))
{
    VEC_EACH (control, &form->controls)
        if (fits(control))
            return control;
    return NULL;
}

static int count_controls(const struct form *form, bool (*fits)(const struct control *))
{
    int count = 0;
    VEC_EACH (control, &form->controls)
        count += fits(control);
    return count;
}

static bool is_account_password(const struct control *control)
{
    return is_password(control) && !is_plainly_code(control);
}

static bool is_shown_password(const struct control *control)
{
    return is_account_password(control) && !control->is_tucked_away;
}

static bool is_new_password(const struct control *control)
{
    return is_password(control) && control_mentions(control, "new confirm repeat");
}

static struct form_choice credentials_in(const struct form *form, const struct control *password)
{
    const struct control *end = form->controls.count ? VEC_LAST(&form->controls) + 1 : NULL;
    const struct control *user = user_field_before(form, password ? password : end);
    if (!user && password && (user = user_field_before(form, end)) && user_field_score(user) <= 0)
        user = NULL;
    return (struct form_choice){
        .kind = password || !user ? FORM_PASSWORD : FORM_USER,
        .form = form,
        .user = user,
        .password = password,
        .code = first_control(form, is_plainly_code),
        .button = button_for(form, password ? password : user),
    };
}

/*
 * A form's only password field. Of several, one that has a "Log in" button to itself; the others are there to
 * sign up or to change it.
 */
static const struct control *login_password(const struct form *form)
{
    if (count_controls(form, is_account_password) == 1)
        return first_control(form, is_account_password);
    if (count_controls(form, is_shown_password) == 1 && !first_control(form, is_new_password))
        return first_control(form, is_shown_password);
    const struct control *password = NULL;
    int since_button = 0;
    VEC_EACH (control, &form->controls) {
        if (is_account_password(control)) {
            password = control;
            since_button++;
        } else if (control_is_button(control)) {
            if (since_button == 1 && label_means_login(button_label(control)))
                return password;
            since_button = 0;
        }
    }
    return NULL;
}

/* Negative for a form that is not a login. */
static int password_form_score(const struct form_choice *choice)
{
    const struct form *form = choice->form;
    bool says_login = choice->button && label_means_login(button_label(choice->button));
    if (choice->button && is_other_button(choice->button))
        return -1;
    int further_fields = count_controls(form, control_takes_text) - 1 - !!choice->user - !!choice->code;
    int score = 1 + !!choice->user - MIN(further_fields, 3);
    score += says_login ? 4 : 0;
    score += is_named_login(form) ? 3 : 0;
    score -= has_other_purpose(form) ? 6 : 0;
    score += mentions(choice->password->autocomplete, "current-password") ? 2 : 0;
    /* Some logins say so too, to keep password managers away. */
    score -= mentions(choice->password->autocomplete, "new-password") ? 3 : 0;
    score -= control_mentions(choice->password, "new") ? 3 : 0;
    return score;
}

bool form_choose_password(const struct document *document, struct form_choice *choice)
{
    int best_score = -1;
    VEC_EACH (form, &document->forms) {
        const struct control *password = login_password(form);
        if (!password)
            continue;
        struct form_choice candidate = credentials_in(form, password);
        int score = password_form_score(&candidate);
        if (score > best_score) {
            best_score = score;
            *choice = candidate;
        }
    }
    return best_score >= 0;
}

bool form_choose_named(const struct document *document, str name, struct form_choice *choice)
{
    const struct form *named = NULL;
    VEC_EACH (form, &document->forms) {
        if (str_eq(form->id, name) || (!named && str_eq(form->name, name)))
            named = form;
        if (str_eq(form->id, name))
            break;
    }
    if (!named)
        return false;
    const struct control *password = login_password(named);
    *choice = credentials_in(named, password ? password : first_control(named, is_password));
    return true;
}

/* A lone field may as well be a newsletter's, whose button says "Anmelden" too. So it takes two witnesses. */
static bool asks_for_user(const struct answer *page, const struct form_choice *choice)
{
    const struct form *form = choice->form;
    if (choice->kind != FORM_USER || has_other_purpose(form) ||
        count_controls(form, control_takes_text) > 2 || (choice->button && is_other_button(choice->button)))
        return false;
    bool is_user_field = user_field_score(choice->user) > 3;
    bool is_only_form = page->document->forms.count == 1;
    bool on_login_page = url_means_login(page->url) && (is_user_field || is_only_form);
    return (form->is_post && is_named_login(form)) + is_user_field + is_login_button(choice->button) +
               on_login_page + mentions(choice->user->autocomplete, "username") +
               (form->is_post && url_means_login(&form->action)) >=
           2;
}

bool form_choose_user(const struct answer *page, struct form_choice *choice)
{
    VEC_EACH (form, &page->document->forms) {
        if (first_control(form, is_password))
            continue;
        *choice = credentials_in(form, NULL);
        if (asks_for_user(page, choice))
            return true;
    }
    return false;
}

/* A field called "code" or "token", alone in a form that belongs to the login. */
static const struct control *likely_code(const struct answer *page, const struct form *form)
{
    const struct control *field = first_control(form, control_takes_text);
    if (count_controls(form, control_takes_text) != 1 || has_other_purpose(form) ||
        !control_mentions(field, "code token pin challenge verif"))
        return NULL;
    bool belongs = is_named_login(form) || url_is_part_of_login(page->url) ||
                   mentions_word(url_target(&form->action), code_names) ||
                   mentions(url_path(&form->action), "verif");
    return belongs ? field : NULL;
}

static struct form_choice step_of(enum form_kind kind, const struct form *form, const struct control *field)
{
    return (struct form_choice){
        .kind = kind,
        .form = form,
        .code = kind == FORM_CODE ? field : NULL,
        .button = button_for(form, field),
    };
}

static bool holds_whole_code(const struct control *control)
{
    return control->kind == CONTROL_HIDDEN && !control->value.len &&
           (mentions_word(control->name, code_names) || mentions_word(control->name, "code"));
}

/* A box for each digit. A script may gather them in a hidden field. */
static bool choose_digit_boxes(const struct form *form, struct form_choice *choice)
{
    if (count_controls(form, control_is_digit_box) != TOTP_DIGITS ||
        count_controls(form, control_takes_text) != TOTP_DIGITS)
        return false;
    const struct control *first = first_control(form, control_is_digit_box);
    const struct control *whole = first_control(form, holds_whole_code);
    *choice = step_of(FORM_CODE, form, first);
    choice->code = whole ? whole : first;
    choice->has_digit_boxes = true;
    return true;
}

bool form_choose_code(const struct answer *page, bool only_if_plain, struct form_choice *choice)
{
    VEC_EACH (form, &page->document->forms) {
        if ((!only_if_plain || first_control(form, is_plainly_code)) && choose_digit_boxes(form, choice))
            return true;
        const struct control *code = first_control(form, is_plainly_code);
        if (code &&
            (first_control(form, is_account_password) || count_controls(form, control_takes_text) > 2))
            continue;
        if (code || (!only_if_plain && (code = likely_code(page, form)))) {
            *choice = step_of(FORM_CODE, form, code);
            return true;
        }
    }
    return false;
}

const struct secret *login_field_value(const struct login_settings *settings, str name)
{
    const struct secret *value = NULL;
    VEC_EACH (field, &settings->fields)
        if (str_eq(field->name, name))
            value = field->value;
    return value;
}

bool form_choose_question(const struct document *document, const struct login_settings *settings,
                          struct form_choice *choice)
{
    VEC_EACH (form, &document->forms) {
        if (has_other_purpose(form) || !is_named_login(form))
            continue;
        VEC_EACH (control, &form->controls) {
            if (control_takes_text(control) && login_field_value(settings, control->name)) {
                *choice = step_of(FORM_QUESTION, form, control);
                return true;
            }
        }
    }
    return false;
}
