/* Which of a page's forms is a step of a login, and what its controls are for. Pure. */
#pragma once

#include "auth/indicators.h"

enum form_kind {
    FORM_PASSWORD, /* with or without the user name */
    FORM_USER,     /* the user name alone; the password follows on another page */
    FORM_CODE,
    FORM_QUESTION,     /* a further step, which --login-field answers */
    FORM_HAND_OFF,     /* nothing to fill in: it carries the visitor to or from an identity provider */
    FORM_CONFIRMATION, /* "Stay signed in?", or consent */
};

/* Points into the document. Each control may be NULL. */
struct form_choice {
    enum form_kind kind;
    const struct form *form;
    const struct control *user, *password, *code, *button;
    bool has_digit_boxes; /* which take the code too, a digit each */
};

/* Each of these is false if the page has no such form. */

/* By id, else by name, whatever it looks like. */
bool form_choose_named(const struct answer *page, str name, struct form_choice *choice);
bool form_choose_password(const struct answer *page, struct form_choice *choice);
bool form_choose_user(const struct answer *page, struct form_choice *choice);
/* For a page that is known to be a step of a login: any field for a name that serves nothing else. */
bool form_choose_possible_user(const struct answer *page, struct form_choice *choice);
/* With `only_if_plain`, the field itself must say that it takes a one-time code. */
bool form_choose_code(const struct answer *page, bool only_if_plain, struct form_choice *choice);
bool form_choose_question(const struct document *document, const struct login_settings *settings,
                          struct form_choice *choice);

/* Whether more than a password field shows that the chosen form is a login. */
bool form_says_login(const struct form_choice *choice);

/* `at_provider`: the page is not on the site that is being logged in to. */
bool form_choose_hand_off(const struct answer *page, bool at_provider, struct form_choice *choice);
/* The page's only "Log in with ..." button. */
bool form_choose_provider_button(const struct document *document, struct form_choice *choice);
/* A "Log in" button in a form that asks for nothing, or only for a search. */
bool form_choose_login_button(const struct answer *page, struct form_choice *choice);
/* Whether that is what a button says. */
bool label_offers_provider(str label);
bool form_choose_confirmation(const struct answer *page, bool at_provider, struct form_choice *choice);

static inline bool control_is_button(const struct control *control)
{
    return (control->kind == CONTROL_SUBMIT || control->kind == CONTROL_IMAGE) && !control->disabled;
}

/* Whether a person would see it, and could type in it. */
static inline bool control_takes_text(const struct control *control)
{
    return (control->kind == CONTROL_TEXT || control->kind == CONTROL_PASSWORD ||
            control->kind == CONTROL_TEXTAREA) &&
           !control->invisible && !control->disabled && !(control->readonly && control->value.len);
}

static inline bool control_is_digit_box(const struct control *control)
{
    return control->takes_one_character && control_takes_text(control);
}

/* Whether its `autocomplete` attribute has that token of the HTML Standard's. */
static inline bool control_completes(const struct control *control, const char *token)
{
    return str_find_nocase(control->autocomplete, str_of(token)) != STR_NONE;
}

static inline str button_label(const struct control *button)
{
    return button->label.len ? button->label : button->value;
}

/* What --login-field gives for that name; NULL if nothing. */
const struct secret *login_field_value(const struct login_settings *settings, str name);
