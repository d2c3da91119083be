/* The client's life, and the beginning and end of a call. Its rounds are in client_round.c. */
#include "auth/auth.h"
#include "request/client_private.h"
#include "request/timer.h"

static struct site *site_for(struct client *client, const struct url *url)
{
    struct map_slot *slot = map_put(&client->sites, url_origin(url));
    if (slot->value)
        return slot->value;
    const struct settings *settings = client->options.settings;
    struct site *site = slot->value = ARENA_NEW(&client->arena, struct site);
    site->auth.keyring = &client->keyring;
    site->auth.rules = rules_for_origin(&client->arena, settings, url);
    site->auth.host = arena_str(&client->arena, url_host(url));
    site->auth.learns = settings->auth.learn;
    site->is_named = auth_origin_is_named(&settings->auth, url);
    site->identity = auth_identity_for(&settings->auth, url);
    if (site->identity && site->identity->oauth2_token_url.href.len && url_is_http(url))
        site->grant = grant_for(client, site->identity);
    return site;
}

static void prepare_auth_exchange(const struct call_state *state, struct auth_exchange *auth_exchange,
                                  struct origin_auth *auth)
{
    const struct call *call = state->call;
    auth_exchange->auth = auth;
    auth_exchange->url = &call->request.url;
    auth_exchange->method = call->request.method ? str_of(call->request.method) : S("GET");
    auth_exchange->target = url_target(auth_exchange->url);
    auth_exchange->body = call->request.body;
    auth_exchange->origin_crawled = call->origin_crawled;
    auth_exchange->is_repeatable = !call->request.method;
    auth_exchange->trace = state->client->options.trace;
    auth_exchange->context = state->client->options.context;
}

static void prepare_proxy(struct call_state *state)
{
    const struct client *client = state->client;
    struct auth_exchange *auth_exchange = &state->with_proxy;
    struct route *route = &state->transfer.route;
    prepare_auth_exchange(state, auth_exchange,
                          &client->proxy_auths[state->proxy - client->options.settings->auth.proxies.items]);
    route->proxy = state->proxy->address;
    auth_exchange->is_plain_login = !route_has_http_proxy(route);
    if (route_tunnels(route, auth_exchange->url)) {
        auth_exchange->method = S("CONNECT");
        auth_exchange->body = S("");
        auth_exchange->target =
            str_of(arena_printf(&auth_exchange->arena, "%.*s:%u", STR_ARG(url_host(auth_exchange->url)),
                                auth_exchange->url->port));
    } else {
        auth_exchange->target = auth_exchange->url->href;
    }
}

struct call_state *call_prepare(struct client *client, struct call *call)
{
    const struct url *url = &call->request.url;
    struct call_state *state = call->state = mem_zeroed(1, sizeof *state);
    state->client = client;
    state->call = call;
    state->site = site_for(client, url);
    state->proxy = auth_proxy_for(&client->options.settings->auth, url);
    state->is_paced = true;
    call->access = ACCESS_OPEN;
    call->denial = (str){0};
    call->rounds = 0;
    call->is_retry_free = false;

    struct transfer *transfer = &state->transfer;
    transfer->request = &call->request;
    transfer->response = &call->response;
    transfer->jar = jar_hold(call->jar);
    transfer->parts = call->refuses_ranges ? NULL : call->parts;
    transfer->part_key = call->part_key;
    transfer->pages_only = call->pages_only;
    transfer->is_never_stored = call->is_never_stored;
    transfer->public_only = call->public_only && !state->site->is_named;
    if (state->site->identity && state->site->identity->certificate.file && !call->anonymous)
        transfer->route.certificate = &state->site->identity->certificate;
    /* A script that sends its own token gets the answer to that, as it would in a browser. */
    bool has_own_token = headers_get(&call->request.headers, S("Authorization")).len && call->is_from_script;
    bool may_log_in = !call->anonymous && !has_own_token && url->scheme != SCHEME_GOPHER;
    prepare_auth_exchange(state, &state->with_site, may_log_in ? &state->site->auth : NULL);
    state->with_site.is_plain_login = !url_is_http(url);
    if (state->proxy)
        prepare_proxy(state);
    return state;
}

void call_begin(struct call_state *state)
{
    auth_exchange_open(&state->with_site);
    auth_exchange_open(&state->with_proxy);
    call_advance(state);
}

void client_send(struct client *client, struct call *call)
{
    call_begin(call_prepare(client, call));
}

void client_refuse(struct client *client, struct call *call, str problem)
{
    call_fail(call_prepare(client, call), TRANSFER_PERMANENT_FAILURE, problem);
}

void call_finish(struct call_state *state)
{
    struct call *call = state->call;
    if (call->access == ACCESS_OPEN && state->with_site.is_granted && call->response.result == TRANSFER_OK)
        call->access = ACCESS_GRANTED;
    call->refuses_ranges |= state->transfer.refuses_ranges;
    call->is_retry_free = state->transfer.has_advanced || state->transfer.refuses_ranges;
    pin_return(state);
    auth_exchange_release(&state->with_site);
    auth_exchange_release(&state->with_proxy);
    jar_free(state->transfer.jar);
    VEC_RELEASE(&state->transfer.private_headers);
    buf_release(&state->authorization);
    buf_release(&state->proxy_authorization);
    free(state);
    call->state = NULL;
    call->done(call);
}

static void wake_call(void *argument)
{
    struct call_state *state = argument;
    state->on_wake(state);
}

void call_sleep(struct call_state *state, uint64_t milliseconds, void (*on_wake)(struct call_state *state))
{
    struct client *client = state->client;
    state->on_wake = on_wake;
    timer_start(client->loop, client, client->is_cancelled ? 0 : milliseconds, wake_call, state);
}

void call_fail(struct call_state *state, enum transfer_result result, str problem)
{
    struct response *response = &state->call->response;
    response_release(response);
    response->result = result;
    response->problem = arena_str(&response->arena, problem);
    response->time = time(NULL);
    call_sleep(state, 0, call_finish);
}

void call_deny(struct call_state *state, enum access access, str denial)
{
    struct call *call = state->call;
    /* It was denied before it was sent, or after a round that came to nothing. */
    if (call->response.status != 401 && call->response.status != 407) {
        response_release(&call->response);
        call->response.status = 401;
        call->response.time = time(NULL);
    }
    call->access = access;
    call->denial = arena_str(&call->response.arena, denial);
    call_sleep(state, 0, call_finish);
}

/* A call that waits for an account or a token waits for another call, whose end wakes it. */
void client_cancel_all(struct client *client)
{
    client->is_cancelled = true;
    fetcher_cancel_all(client->fetcher);
    /* Nothing else would wake the calls that wait at the password gate. */
    for (struct map_slot *slot = NULL; (slot = map_next(&client->keyring.accounts, slot));)
        account_wake(slot->value);
    timers_expire(client->loop, client);
}

void client_set_password_gate(struct client *client, struct password_gate gate)
{
    client->password_gate = gate;
}

static str proxy_host(const struct proxy_rule *proxy)
{
    str address = str_of(proxy->address);
    str authority = str_skip(address, str_find(address, S("://")) + 3);
    return str_head(authority, str_find_last(authority, ':'));
}

struct client *client_new(uv_loop_t *loop, const struct client_options *options, struct error *error)
{
    const struct auth_settings *auth = &options->settings->auth;
    struct fetcher *fetcher = fetcher_new(loop, &options->settings->network, options->spool, error);
    if (!fetcher)
        return NULL;
    gss_configure(auth->ntlm_workstation);
    struct client *client = mem_alloc(sizeof *client);
    *client = (struct client){
        .options = *options, .loop = loop, .fetcher = fetcher, .gss_queue = pool_new(loop, 1)};
    client->proxy_auths = arena_zeroed(&client->arena, auth->proxies.count, sizeof(struct origin_auth));
    for (size_t i = 0; i < auth->proxies.count; i++)
        client->proxy_auths[i] =
            (struct origin_auth){.keyring = &client->keyring,
                                 .rules = rules_for_proxy(&client->arena, &auth->proxies.items[i]),
                                 .host = proxy_host(&auth->proxies.items[i])};
    return client;
}

void client_free(struct client *client)
{
    pins_release(client);
    grants_release(client);
    fetcher_free(client->fetcher);
    pool_free(client->gss_queue);
    for (struct map_slot *slot = NULL; (slot = map_next(&client->sites, slot));)
        origin_auth_release(&((struct site *)slot->value)->auth);
    for (size_t i = 0; i < client->options.settings->auth.proxies.count; i++)
        origin_auth_release(&client->proxy_auths[i]);
    map_release(&client->sites);
    keyring_release(&client->keyring);
    arena_release(&client->arena);
    timers_cancel(client->loop, client);
    free(client);
}

unsigned client_capacity(const struct client *client)
{
    return fetcher_capacity(client->fetcher);
}

void client_set_rate(struct client *client, uint64_t rate)
{
    fetcher_set_rate(client->fetcher, rate);
}

uint64_t client_bytes_received(const struct client *client)
{
    return fetcher_bytes_received(client->fetcher);
}
