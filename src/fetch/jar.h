/* A set of cookies, kept by RFC 6265's rules in libcurl's engine. For the network thread. */
#pragma once

#include "model/identity.h"

struct jar;

struct jar *jar_new(void);
/* A request in flight keeps its jar alive, so that its late cookies have somewhere harmless to go. */
void jar_free(struct jar *jar);
/* Keeps it alive until jar_free() is called once more. Both take NULL. */
struct jar *jar_hold(struct jar *jar);

void jar_add(struct jar *jar, const struct cookie *cookie);
/* Copies the cookies of `from`, but for those that would be sent to `except_host`, which may be empty. */
void jar_add_all(struct jar *jar, struct jar *from, str except_host);
/* Copies only those that would be sent to `host`. */
void jar_add_for_host(struct jar *jar, struct jar *from, str host);
/* Appends its cookies as the lines of a cookies.txt; jar_load() takes such lines. */
void jar_save(struct jar *jar, struct buf *out);
void jar_load(struct jar *jar, str lines);
