/* The words that programs use in the URLs and fields of a login, whatever language they show to people. */
#pragma once

#include "url/url.h"

/* Whether any of the space-separated `parts` stands somewhere in `text`, in any case. */
bool mentions(str text, const char *parts);
/* The same, but only where a word begins: "otp" is in "user[otp]" and "txtOtpCode", and not in "rootPath". */
bool mentions_word(str text, const char *parts);

/* Whether it is a login page, or a stop on the way through a single sign-on. */
bool url_is_part_of_login(const struct url *url);
