/* Cookies between the browser's JSON and hallpass's own forms. */
#pragma once

#include <jansson.h>

#include "fetch/jar.h"

typedef VEC(struct cookie) cookie_list;

/* Appends those of the browser's cookies that some origin of `identity` would get. */
void cookies_from_browser(struct arena *arena, const json_t *cookies, const struct identity *identity,
                          cookie_list *out);
/* Changes when a cookie comes, goes or gets another value. */
uint64_t cookies_hash(const json_t *cookies);
/* A new array of the cookies that are not HttpOnly, for Network.setCookies. `jar` may be NULL. */
json_t *cookies_for_scripts(struct jar *jar);
/* Gives the browser's `cookies` the values and lifetimes that they now have in `jar`. */
void cookies_update(json_t *cookies, struct jar *jar);
