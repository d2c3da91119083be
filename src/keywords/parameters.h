/* What the decoded names of query parameters say, on sites of any make. Pure. */
#pragma once

#include "base/str.h"

/* Whether it tells a page where to send its visitor afterwards: next, return_to, backUrl. */
bool parameter_names_way_back(str name);
/* Whether it plainly guards against forged requests: csrf, _wpnonce, form_key. A mere "token" may not. */
bool parameter_guards_against_forgery(str name);
/* Whether it is called a token, and is neither a pagination cursor (pageToken) nor a session's id. */
bool parameter_names_token(str name);
/* Whether it only tells the site where a visitor came from: utm_source, gclid. */
bool parameter_tracks(str name);
bool parameter_names_signature(str name);
/* Whether it is issued anew with each signature: Expires, X-Amz-Date. */
bool parameter_goes_with_signature(str name);
/* Whether its value tells a program what to do: action, _do, actionID, subCmd. */
bool parameter_names_command(str name);
/* Whether it makes an address a signed one, which opens a file to anyone for a while. */
bool parameter_is_signature(str name, str value);
bool parameter_names_id(str name);
