/* Where passwords come from. */
#pragma once

#include "config/loader.h"

#define PASSWORD_VARIABLE "HALLPASS_PASSWORD"

/* Splits NAME[:PASSWORD]. The password is NULL without a colon. */
str password_split(str text, const struct secret **password);
/* Decodes both. The password is NULL if it is empty. */
bool password_from_userinfo(struct loader *loader, const struct url_extras *extras, str *name,
                            const struct secret **password);
/* Sets the user option as if NAME[:PASSWORD] stood at `written`. */
bool password_set_user(struct loader *loader, struct values *values, struct written written, str name,
                       const struct secret *password);

/* Whether `values` say where their user's password is. */
bool password_is_given(const struct values *values);
/*
 * The password of the user in `values`: from an option, else from the environment if that is allowed, else
 * from the terminal. It is looked for once, and not at all for a command that sends nothing.
 */
const struct secret *password_find(struct loader *loader, const struct values *values, bool from_environment,
                                   str origin);
/* Asks on the terminal, without echo. `remedy` names the ways that need no terminal. */
const struct secret *password_ask(struct loader *loader, str user, str origin, const char *remedy);
