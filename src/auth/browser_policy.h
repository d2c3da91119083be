/* A login in a browser, judged by the same indicators and keywords as one through forms. Pure. */
#pragma once

#include "auth/indicators.h"
#include "model/login_view.h"

/* A refusal, or a page that offers a login and shows nothing of being logged in. */
bool browser_is_asked_to_log_in(int status, unsigned indicators);

/* `indicators` are those of the view's HTML. `progress` may keep the view's URL. */
struct login_decision browser_decide(const struct identity *identity, struct login_progress *progress,
                                     const struct login_view *view, unsigned indicators);
/* Whether a LOGIN_VISIT_START that ended at `end` proves the login. */
bool browser_visit_succeeded(enum attendance attendance, const struct url *start, bool start_redirects,
                             const struct url *end);
