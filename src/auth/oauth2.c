#include "auth/oauth2.h"

#include "auth/form_fill.h"
#include "base/codec.h"
#include "base/mask.h"
#include "model/json.h"

enum {
    MAX_MARGIN_MS = 30000, /* a token is renewed a tenth of its life early, but no more than this */
    MAX_UNUSED_TOKENS = 2,
};

void oauth2_release(struct oauth2 *oauth2)
{
    buf_release(&oauth2->refusal);
}

bool oauth2_has_token(const struct oauth2 *oauth2, uint64_t now)
{
    return oauth2->token && now <= oauth2->renew_at;
}

static void add_client(struct buf *out, const struct identity *identity, const char *before,
                       const char *between)
{
    buf_add(out, str_of(before));
    url_form_encode(out, identity->user);
    buf_add(out, str_of(between));
    url_form_encode(out, secret_reveal(identity->password));
}

struct request oauth2_request(const struct oauth2 *oauth2, struct arena *arena)
{
    struct request request = {.method = "POST", .url = oauth2->identity->oauth2_token_url};
    struct buf body = {0}, pair = {0}, basic = {0};
    request_set_header(arena, &request, S("Content-Type"), S("application/x-www-form-urlencoded"));
    request_set_header(arena, &request, S("Accept"), S("application/json"));
    request_set_header(arena, &request, S("Accept-Encoding"), S("identity"));
    buf_add(&body, S("grant_type=client_credentials"));
    if (oauth2->identity->oauth2_scope.len) {
        buf_add(&body, S("&scope="));
        url_form_encode(&body, oauth2->identity->oauth2_scope);
    }
    if (oauth2->secret_goes_in_body) {
        add_client(&body, oauth2->identity, "&client_id=", "&client_secret=");
    } else {
        add_client(&pair, oauth2->identity, "", ":");
        buf_add(&basic, S("Basic "));
        base64_encode(&basic, buf_str(&pair));
        request_set_header(arena, &request, S("Authorization"), buf_str(&basic));
    }
    request.body = arena_take_buf(arena, &body);
    buf_release(&pair);
    buf_release(&basic);
    return request;
}

static void take_token(struct oauth2 *oauth2, const json_t *answer, uint64_t asked_at)
{
    /* Some services write the number as a string. */
    double seconds = json_number_value(json_object_get(answer, "expires_in"));
    uint64_t written;
    if (str_to_u64(json_text_at(answer, "expires_in"), &written))
        seconds = (double)written;
    uint64_t life = (uint64_t)(1000 * (seconds > 0 && seconds < UINT32_MAX ? seconds : UINT32_MAX));
    oauth2->token = secret_new(json_text_at(answer, "access_token"));
    if (mask_suits_token(secret_reveal(oauth2->token)))
        mask_add(secret_reveal(oauth2->token), MASK_TOKEN);
    oauth2->renew_at = asked_at + life - MIN(life / 10, MAX_MARGIN_MS);
    oauth2->token_has_worked = false;
    oauth2->has_been_granted = true;
}

static enum oauth2_result handle_refusal(struct oauth2 *oauth2, int status, const json_t *answer)
{
    str reason = str_head(json_text_at(answer, "error"), 80);
    bool is_about_scope = str_eq(reason, S("invalid_scope"));
    if ((status == 400 || status == 401) && !is_about_scope && !oauth2->secret_goes_in_body &&
        !oauth2->has_been_granted) {
        oauth2->secret_goes_in_body = true;
        return OAUTH2_ASK_AGAIN;
    }
    /* Some services call a missing scope an invalid request, and say which in the description. */
    is_about_scope |= str_find_nocase(json_text_at(answer, "error_description"), S("scope")) != STR_NONE;
    buf_printf(&oauth2->refusal, "%s gave no OAuth2 token (status %d%s%.*s); %s",
               oauth2->identity->oauth2_token_url.href.ptr, status, reason.len ? ", " : "", STR_ARG(reason),
               is_about_scope ? "name the scope that it wants with --oauth2-scope"
                              : "check --oauth2-token-url and --user ID:SECRET");
    return OAUTH2_REFUSED;
}

enum oauth2_result oauth2_handle_response(struct oauth2 *oauth2, const struct response *response,
                                          uint64_t asked_at)
{
    if (response->result != TRANSFER_OK || response->status >= 500 || response->status == 429)
        return OAUTH2_UNAVAILABLE;
    str body = buf_str(&response->body.memory);
    json_t *answer = json_loadb(body.ptr, body.len, 0, NULL);
    enum oauth2_result result = OAUTH2_GRANTED;
    if (response->status < 300 && json_text_at(answer, "access_token").len)
        take_token(oauth2, answer, asked_at);
    else
        result = handle_refusal(oauth2, response->status, answer);
    json_decref(answer);
    return result;
}

void oauth2_token_worked(struct oauth2 *oauth2, const struct secret *token)
{
    oauth2->unused_tokens = 0;
    oauth2->token_has_worked |= token == oauth2->token;
}

bool oauth2_token_failed(struct oauth2 *oauth2, const struct secret *token)
{
    if (token != oauth2->token)
        return true;
    if (!oauth2->token_has_worked && ++oauth2->unused_tokens >= MAX_UNUSED_TOKENS)
        return false;
    oauth2->token = NULL;
    return true;
}
