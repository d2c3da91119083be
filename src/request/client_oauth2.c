/* Fetches an OAuth2 token when one is needed, once for all the calls that need it. */
#include "request/client_private.h"

enum {
    MAX_TOKENS_FOR_A_CALL = 3
};

struct grant *grant_for(struct client *client, const struct identity *identity)
{
    VEC_EACH (grant, &client->grants)
        if ((*grant)->oauth2.identity == identity)
            return *grant;
    struct grant *grant = ARENA_NEW(&client->arena, struct grant);
    grant->oauth2.identity = identity;
    grant->client = client;
    VEC_PUSH_IN(&client->arena, &client->grants, grant);
    return grant;
}

void grants_release(struct client *client)
{
    VEC_EACH (grant, &client->grants)
        oauth2_release(&(*grant)->oauth2);
}

static void fail_for_want_of_token(struct call_state *state, const struct call *internal)
{
    const struct response *response = &internal->response;
    struct buf problem = {0};
    buf_printf(&problem, "no OAuth2 token from %s: ", internal->request.url.href.ptr);
    if (response->result == TRANSFER_OK)
        buf_printf(&problem, "it answered %d", response->status);
    else
        buf_add(&problem, response->problem);
    call_fail(state, response->result == TRANSFER_OK ? TRANSFER_FAILED : response->result, buf_str(&problem));
    buf_release(&problem);
}

static void on_token(struct call *internal)
{
    struct grant *grant = CONTAINER_OF(internal, struct grant, call);
    const struct client_options *options = &grant->client->options;
    enum oauth2_result result =
        internal->access == ACCESS_LOCKED
            ? OAUTH2_REFUSED
            : oauth2_handle_response(&grant->oauth2, &internal->response, grant->asked_at);
    if (internal->access == ACCESS_LOCKED)
        buf_add(&grant->oauth2.refusal, internal->denial);
    if (result == OAUTH2_GRANTED && options->trace)
        options->trace(options->context, S("the token service grants an OAuth2 token"));
    grant->is_asking = false;
    for (struct list_node *node; (node = list_shift(&grant->waiting));) {
        struct call_state *state = CONTAINER_OF(node, struct call_state, node);
        state->awaited_token = result == OAUTH2_GRANTED;
        if (result == OAUTH2_UNAVAILABLE)
            fail_for_want_of_token(state, internal);
        else
            call_sleep(state, 0, call_advance);
    }
    response_release(&internal->response);
    arena_release(&grant->arena);
}

static void ask_for_token(struct grant *grant)
{
    grant->is_asking = true;
    grant->asked_at = uv_now(grant->client->loop);
    grant->call = (struct call){
        .request = oauth2_request(&grant->oauth2, &grant->arena), .is_never_stored = true, .done = on_token};
    struct call_state *state = call_prepare(grant->client, &grant->call);
    state->is_internal = true;
    state->with_site.auth = NULL;
    call_begin(state);
}

bool grant_admits(struct grant *grant, struct call_state *state)
{
    struct oauth2 *oauth2 = &grant->oauth2;
    /* A call uses the token that it waited for however short its life, or it might wait for ever. */
    bool is_fresh = state->awaited_token && oauth2->token;
    if (is_fresh || oauth2_has_token(oauth2, uv_now(grant->client->loop))) {
        state->oauth2_token = oauth2->token;
        return true;
    }
    if (oauth2->refusal.len) {
        call_deny(state, ACCESS_LOCKED, buf_str(&oauth2->refusal));
        return false;
    }
    state->is_paced = false;
    list_append(&grant->waiting, &state->node);
    if (!grant->is_asking)
        ask_for_token(grant);
    return false;
}

bool grant_handle_response(struct grant *grant, struct call_state *state)
{
    state->awaited_token = false;
    if (state->call->response.status != 401) {
        oauth2_token_worked(&grant->oauth2, state->oauth2_token);
        state->call->access = ACCESS_GRANTED;
        return true;
    }
    if (++state->oauth2_refusals < MAX_TOKENS_FOR_A_CALL &&
        oauth2_token_failed(&grant->oauth2, state->oauth2_token))
        call_advance(state);
    else
        call_deny(state, ACCESS_DENIED,
                  S("the server refused a new OAuth2 token; check what the client of --user may read"));
    return false;
}
