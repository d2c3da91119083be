/* Shared by the files that search an answer: cookies.c, addresses.c and assignments.c. */
#pragma once

#include "request/page.h"
#include "request/secrets/secrets.h"

/* How near an answer is to the login, which is when a session's secrets are issued. */
enum occasion {
    OCCASION_PAGE,
    OCCASION_START,
    OCCASION_LOGIN,
};

/* findings.c */
struct mask *findings_add_token(struct findings *findings, str token, bool is_lasting);
/* The site at `url` has issued `token` to the session. Its placeholder depends on `name` alone. */
void findings_add_session_token(struct findings *findings, const struct url *url, str name, str token,
                                bool is_lasting);
str binding_key(struct arena *arena, const struct url *url, str placeholder);
void findings_bind(struct findings *findings, const struct url *url, str placeholder, str value,
                   bool is_current);
/* The result lives in `findings`, or is `text`. */
str findings_decode(struct findings *findings, str text);

void cookies_find_secrets(struct page *page, enum occasion occasion);
void addresses_find_secrets(struct page *page, enum occasion occasion, const struct url *sought);
void assignments_find_secrets(struct page *page);
/* Whether the body is text, which alone is searched and masked. */
bool content_is_text(str content_type, str start);

/* signatures.c. `served` is the link's URL before any placeholder was put into it. */
void signatures_mask_link(struct page *page, const struct url *served, struct link *link);
