/* What a form's controls are for, each by itself. Pure. */
#pragma once

#include "auth/form_choice.h"
#include "keywords/forms.h"

typedef bool control_test(const struct control *control);

const struct control *form_first_control(const struct form *form, control_test *fits);
int form_count_controls(const struct form *form, control_test *fits);

/* By its name or its id. */
bool control_mentions(const struct control *control, enum form_words list);
/* By those, or by what a person reads in it or before it. */
bool control_shows(const struct control *control, enum form_words list);

bool control_is_plainly_code(const struct control *control);
bool control_is_search_box(const struct control *control);
/* A shown password field that is not for a one-time code. */
bool control_is_password(const struct control *control);
/* A text field that is named as a password's. A script makes it one when it gets the focus. */
bool control_is_plain_password(const struct control *control);
/* A text field that says "Password" in the place of the password field next to it. */
bool control_is_hint(const struct form *form, const struct control *control);

/* Above 0 if it is named as a user name's field; INT_MIN if it cannot be one. */
int user_field_score(const struct form *form, const struct control *control);
/* The likeliest field for the user name that goes with `password`, which may be NULL. */
const struct control *user_field_for(const struct form *form, const struct control *password);
