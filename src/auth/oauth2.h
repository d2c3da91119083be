/* The client-credentials grant (RFC 6749, section 4.4), and the life of its tokens. It does no I/O. */
#pragma once

#include "model/exchange.h"
#include "model/identity.h"

/* Zero it, and set `identity`. Times are in milliseconds, on any one clock. */
struct oauth2 {
    const struct identity *identity;
    const struct secret *token; /* NULL while a new one is needed */
    uint64_t renew_at;
    unsigned unused_tokens; /* in a row, that the site refused without ever accepting them */
    bool token_has_worked;
    bool has_been_granted;
    bool secret_goes_in_body; /* since the service refused it as Basic */
    struct buf refusal;       /* once the service has refused for good: the cause and the way out */
};

enum oauth2_result {
    OAUTH2_GRANTED,
    OAUTH2_ASK_AGAIN,
    OAUTH2_REFUSED,
    OAUTH2_UNAVAILABLE, /* for now */
};

void oauth2_release(struct oauth2 *oauth2);

bool oauth2_has_token(const struct oauth2 *oauth2, uint64_t now);
/* The request lives in `arena`. Its headers and body are secret. */
struct request oauth2_request(const struct oauth2 *oauth2, struct arena *arena);
enum oauth2_result oauth2_handle_response(struct oauth2 *oauth2, const struct response *response,
                                          uint64_t asked_at);

void oauth2_token_worked(struct oauth2 *oauth2, const struct secret *token);
/* After a 401 to `token`. False if another token would be no better. */
bool oauth2_token_failed(struct oauth2 *oauth2, const struct secret *token);
