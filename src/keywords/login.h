/* The words by which sites of any make, in many languages, name logging in and logging out. Pure. */
#pragma once

#include "url/url.h"

/* By whole path segments and action parameters' values: /logout, ?do=logout, but not /docs/logout-howto. */
bool url_means_logout(const struct url *url);
bool url_means_login(const struct url *url);

/* By a link's or button's whole short text: "Log out", "Abmelden (alice)", but not "How to log out". */
bool label_means_logout(str label);
bool label_means_login(str label);

enum meaning {
    MEANS_NOTHING,
    MEANS_LOGIN,
    MEANS_LOGOUT,
};

/* Checks for both at once. A URL that says both, as wp-login.php?action=logout does, means logout. */
enum meaning url_meaning(const struct url *url);
enum meaning label_meaning(str label);
