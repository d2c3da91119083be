/* A signin by --browser: it logs in, its cookies go into the jar, and the start page shows if they work. */
#pragma once

#include "session/signin.h"

/* The signins of one account use one browser profile, one at a time, so one single sign-on serves them all.
 */
void browser_login_start(struct signin *signin);
/* Run the loop afterwards, until the browser and its profile are gone. */
void browser_login_free(struct browser_login *login);
