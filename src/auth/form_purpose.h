/* Tells a login from the forms that look like one: sign-ups, installers, recoveries. Pure. */
#pragma once

#include "auth/form_choice.h"

enum purpose {
    PURPOSE_UNKNOWN,
    PURPOSE_LOGIN,
    PURPOSE_OTHER,
};

/* The controls that go with one field. A form around a whole page holds a search, a login and more. */
struct form_part {
    const struct control *first, *end;
    const struct control *button; /* the one to press, if any; perhaps one that only a script answers */
    bool is_shared;               /* a button for something else comes before that one */
};

struct form_part form_part_around(const struct form *form, const struct control *field);

/* By its id, its name or its action. */
bool form_is_named_login(const struct form *form);
bool form_is_named_otherwise(const struct form *form);
/* `button` may be NULL. */
enum purpose button_purpose(const struct control *button);
/* By the heading above `field`, else by the page's title. */
enum purpose heading_purpose(const struct form *form, const struct control *field);

/* How much it looks like a login. Negative if the password must not be sent. */
int login_score(const struct url *page, const struct form_choice *choice, const struct form_part *part);
