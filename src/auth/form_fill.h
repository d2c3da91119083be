/* The request that a browser would make of a form (the HTML Standard, section 4.10.21). Pure. */
#pragma once

#include "auth/form_choice.h"

/* What is typed into a form, and what the options change in it. */
struct form_entries {
    str user, password, code; /* for the controls that the choice names; a NULL `ptr` leaves one as it is */
    const struct login_settings *overrides; /* its fields replace and remove the form's; may be NULL */
    bool adds_fields;                       /* and those that the form lacks are added */
};

/* Each request lives in `arena`. False if the form leads to no HTTP URL. */
bool form_fill(struct arena *arena, const struct answer *page, const struct form_choice *choice,
               const struct form_entries *entries, struct request *request);
/* Posts a body that is encoded already, as if from a form at `url`. */
struct request form_post(struct arena *arena, const struct url *url, str body);

/* Sets a header, in place of any of that name. */
void request_set_header(struct arena *arena, struct request *request, str name, str value);
/* Referer, and Origin for a post. As browsers do, it tells another origin no more than the page's own. */
void request_set_referrer(struct arena *arena, struct request *request, const struct url *page);

/* By the method that the form or its button names. A password is posted whatever they say. */
bool form_asks_for_post(const struct form_choice *choice);
