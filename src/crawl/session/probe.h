/* Tells whether a session is logged in, by asking for its witnesses again, if need be as a stranger too. */
#pragma once

#include "auth/signs.h"
#include "crawl/network/errand.h"
#include "crawl/session/evidence.h"

#define SIGNS_OF_MEMBER (SIGN_LOGOUT_LINK | SIGN_SAID_IN)
#define SIGNS_OF_STRANGER (SIGN_LOGIN_FORM | SIGN_HAND_OFF | SIGN_TO_LOGIN | SIGN_SAID_OUT)

enum finding {
    FOUND_LOGGED_IN,
    FOUND_LOGGED_OUT,
    FOUND_NOTHING,     /* there is no witness, or all are public */
    FOUND_UNREACHABLE, /* the errand's page says why */
};

struct probe {
    struct errand errand; /* set its network, its jar and its page's `login` */
    struct evidence *evidence;
    bool is_hasty; /* one bad answer settles it, because a needless login costs less than more questions */
    void (*done)(struct probe *probe, enum finding finding);

    struct witness witnesses[MOST_WITNESSES];
    size_t count, index;
    struct likeness as_member, as_stranger;
    struct hash128 members_body;
    bool kept_its_words;
    bool has_doubts;
};

/* `done` may be called before this returns. */
void probe_start(struct probe *probe);

static inline bool page_shows_member(const struct page *page)
{
    return (page->signs & SIGNS_OF_MEMBER) && !(page->signs & SIGN_SAID_OUT);
}
