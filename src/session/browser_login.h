/* A signin by --browser: it logs in, its cookies go into the jar, and the start page shows if they work. */
#pragma once

#include "model/web_storage.h"
#include "session/signin.h"

/* The signins of one account use one browser profile, one at a time, so one single sign-on serves them all.
 */
void browser_login_start(struct signin *signin);
/* These three take NULL too, and do what their namesakes in session.h do. */
struct web_storage browser_login_storage(const struct browser_login *login, const struct url *url);
bool browser_login_renews_by(const struct browser_login *login, const struct request *request);
void browser_login_note_renewal(struct browser_login *login, struct web_storage storage);
/* Run the loop afterwards, until the browser and its profile are gone. */
void browser_login_free(struct browser_login *login);
