/* The forms that ask for something: a password, a user name, a code. */
#include "auth/form_choice.h"

#include <limits.h>

#include "auth/form_fields.h"
#include "auth/form_purpose.h"
#include "keywords/login.h"

enum {
    MAX_PASSWORD_FIELDS = 16 /* that are weighed in one form */
};

bool form_says_login(const struct form_choice *choice)
{
    return form_is_named_login(choice->form) || button_purpose(choice->button) == PURPOSE_LOGIN ||
           (choice->user && user_field_score(choice->form, choice->user) > 0);
}

static const struct control *button_for(const struct form *form, const struct control *field)
{
    return field ? form_part_around(form, field).button : form_first_control(form, control_is_button);
}

static struct form_choice credentials_in(const struct form *form, const struct control *password)
{
    const struct control *user = user_field_for(form, password);
    return (struct form_choice){
        .kind = password || !user ? FORM_PASSWORD : FORM_USER,
        .form = form,
        .user = user,
        .password = password,
        .code = form_first_control(form, control_is_plainly_code),
        .button = button_for(form, password ? password : user),
    };
}

/* Of the fields that could take a password, only those of the highest rank in their part count. */
enum password_rank {
    RANK_NONE,
    RANK_PLAIN_TEXT,
    RANK_NAMELESS,
    RANK_TUCKED_AWAY,
    RANK_SHOWN,
};

static bool is_behind_hint(const struct form *form, const struct control *field)
{
    return field->kind == CONTROL_PASSWORD && field->invisible && !field->disabled &&
           ((field > form->controls.items && control_is_hint(form, field - 1)) ||
            (field < VEC_LAST(&form->controls) && control_is_hint(form, field + 1)));
}

static enum password_rank rank_of(const struct form *form, const struct control *field)
{
    if (!control_is_password(field) && !is_behind_hint(form, field))
        return control_is_plain_password(field) && !control_is_hint(form, field) ? RANK_PLAIN_TEXT
                                                                                 : RANK_NONE;
    return !field->name.len ? RANK_NAMELESS : field->is_tucked_away ? RANK_TUCKED_AWAY : RANK_SHOWN;
}

/* A second field for a password, to repeat it or to change it, belongs to no login. */
static bool is_only_password(const struct form *form, const struct form_part *part,
                             const struct control *field)
{
    enum password_rank rank = rank_of(form, field);
    bool says_login = button_purpose(part->button) == PURPOSE_LOGIN;
    for (const struct control *other = part->first; other < part->end; other++) {
        enum password_rank other_rank = other == field ? RANK_NONE : rank_of(form, other);
        if (other_rank >= rank || (other_rank && !says_login && control_shows(other, WORDS_NEW_PASSWORD)))
            return false;
    }
    return true;
}

/* Replaces `*best` by each login in the form that scores higher. */
static void find_best_login(const struct url *page, const struct form *form, struct form_choice *best,
                            int *best_score)
{
    int count = 0;
    VEC_EACH (field, &form->controls) {
        if (!rank_of(form, field) || ++count > MAX_PASSWORD_FIELDS)
            continue;
        struct form_part part = form_part_around(form, field);
        if (!is_only_password(form, &part, field))
            continue;
        struct form_choice candidate = credentials_in(form, field);
        int score = login_score(page, &candidate, &part);
        if (score > *best_score) {
            *best_score = score;
            *best = candidate;
        }
    }
}

bool form_choose_password(const struct answer *page, struct form_choice *choice)
{
    int best_score = -1;
    VEC_EACH (form, &page->document->forms)
        find_best_login(page->url, form, choice, &best_score);
    return best_score >= 0;
}

bool form_choose_named(const struct answer *page, str name, struct form_choice *choice)
{
    const struct form *named = NULL;
    VEC_EACH (form, &page->document->forms) {
        if (str_eq(form->id, name) || (!named && str_eq(form->name, name)))
            named = form;
        if (str_eq(form->id, name))
            break;
    }
    if (!named)
        return false;
    int best_score = INT_MIN;
    *choice = credentials_in(named, form_first_control(named, control_is_password));
    find_best_login(page->url, named, choice, &best_score);
    return true;
}

static bool takes_password(const struct control *control)
{
    return (control->kind == CONTROL_PASSWORD && control_takes_text(control)) ||
           control_is_plain_password(control);
}

static bool serves_other_purpose(const struct form_choice *choice)
{
    return form_is_named_otherwise(choice->form) || button_purpose(choice->button) == PURPOSE_OTHER ||
           control_mentions(choice->user, WORDS_OTHER_PURPOSE) ||
           control_mentions(choice->user, WORDS_RECOVERY) ||
           (heading_purpose(choice->form, choice->user) == PURPOSE_OTHER &&
            button_purpose(choice->button) != PURPOSE_LOGIN);
}

/* A lone field may as well be a newsletter's, whose button says "Anmelden" too. So it takes two hints. */
static bool asks_for_user(const struct answer *page, const struct form_choice *choice)
{
    const struct form *form = choice->form;
    int score = user_field_score(form, choice->user);
    bool is_user_field = score > 3, is_only_form = page->document->forms.count == 1;
    bool is_under_login_heading = score > 0 && label_means_login(choice->user->heading);
    const bool hints[] = {
        is_user_field,
        is_under_login_heading,
        form->is_post && form_is_named_login(form),
        form->is_post && url_means_login(&form->action),
        button_purpose(choice->button) == PURPOSE_LOGIN,
        url_means_login(page->url) && (is_user_field || is_only_form || is_under_login_heading),
        control_completes(choice->user, "username"),
    };
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (hints[i])
            count++;
    return count >= 2;
}

static bool choose_lone_field(const struct form *form, struct form_choice *choice)
{
    if (form_count_controls(form, control_takes_text) > 2 || form_first_control(form, takes_password))
        return false;
    *choice = credentials_in(form, NULL);
    return choice->kind == FORM_USER && !serves_other_purpose(choice);
}

bool form_choose_user(const struct answer *page, struct form_choice *choice)
{
    VEC_EACH (form, &page->document->forms)
        if (choose_lone_field(form, choice) && asks_for_user(page, choice))
            return true;
    return false;
}

bool form_choose_possible_user(const struct answer *page, struct form_choice *choice)
{
    VEC_EACH (form, &page->document->forms)
        if (choose_lone_field(form, choice) && user_field_score(form, choice->user) > 0)
            return true;
    return false;
}

/* A field called "code" or "token", alone in a form that belongs to the login. */
static const struct control *likely_code(const struct answer *page, const struct form *form)
{
    const struct control *field = form_first_control(form, control_takes_text);
    if (form_count_controls(form, control_takes_text) != 1 || form_is_named_otherwise(form) ||
        !control_mentions(field, WORDS_MAYBE_CODE))
        return NULL;
    bool belongs = form_is_named_login(form) || url_is_part_of_login(page->url) ||
                   text_mentions(url_target(&form->action), WORDS_CODE) ||
                   text_mentions(url_path(&form->action), WORDS_VERIFYING);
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
           (text_mentions(control->name, WORDS_CODE) || text_mentions(control->name, WORDS_WHOLE_CODE));
}

/* A box for each digit. A script may gather them in a hidden field. */
static bool choose_digit_boxes(const struct form *form, struct form_choice *choice)
{
    int boxes = form_count_controls(form, control_is_digit_box);
    if (boxes < TOTP_USUAL_DIGITS || boxes > TOTP_MAX_DIGITS ||
        form_count_controls(form, control_takes_text) != boxes)
        return false;
    const struct control *first = form_first_control(form, control_is_digit_box);
    const struct control *whole = form_first_control(form, holds_whole_code);
    *choice = step_of(FORM_CODE, form, first);
    choice->code = whole ? whole : first;
    choice->has_digit_boxes = true;
    return true;
}

bool form_choose_code(const struct answer *page, bool only_if_plain, struct form_choice *choice)
{
    VEC_EACH (form, &page->document->forms) {
        if ((!only_if_plain || form_first_control(form, control_is_plainly_code)) &&
            choose_digit_boxes(form, choice))
            return true;
        const struct control *code = form_first_control(form, control_is_plainly_code);
        if (code && (form_first_control(form, control_is_password) ||
                     form_count_controls(form, control_takes_text) > 2))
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
        if (form_is_named_otherwise(form) || !form_is_named_login(form))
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
