/* One round of a call: gather what it needs, send it, and give the response to both auth exchanges. */
#include "base/log.h"
#include "request/client_private.h"

enum {
    MAX_LOST_CONNECTIONS = 4,
    MAX_HANDSHAKE_PAUSE_MS = 2000, /* servers close an idle connection after as little as five seconds */
};

static bool gets_identity(const struct call_state *state)
{
    return state->site->identity && !state->call->anonymous && url_is_http(&state->call->request.url);
}

static struct grant *grant_of(const struct call_state *state)
{
    return state->call->anonymous || state->is_internal ? NULL : state->site->grant;
}

/* libcurl cannot keep a handshake with a proxy on one connection, so such a tunnel is a round of its own. */
static bool must_open_tunnel(const struct call_state *state)
{
    return auth_exchange_is_bound(&state->with_proxy) &&
           state->with_proxy.stage != STAGE_CONNECTION_AUTHENTICATED &&
           route_tunnels(&state->transfer.route, &state->call->request.url);
}

void call_follow(struct call_state *state, struct auth_exchange *auth_exchange,
                 enum auth_exchange_result result)
{
    if (result == AUTH_EXCHANGE_OVER)
        call_finish(state);
    else if (result == AUTH_EXCHANGE_GOES_ON)
        call_advance(state);
    else if (result == AUTH_EXCHANGE_NEEDS_CHECK)
        account_check(state, auth_exchange);
    else
        call_deny(state, result == AUTH_EXCHANGE_LOCKED ? ACCESS_LOCKED : ACCESS_DENIED,
                  auth_exchange->denial);
}

static void log_round(const struct call_state *state)
{
    const struct transfer *transfer = &state->transfer;
    const struct response *response = transfer->response;
    const struct auth_exchange *head = transfer->opens_tunnel ? &state->with_proxy : &state->with_site;
    str site_value = buf_str(&state->authorization), proxy_value = buf_str(&state->proxy_authorization);
    struct buf line = {0};
    buf_printf(&line, "%.*s %s", STR_ARG(head->method),
               transfer->opens_tunnel ? head->target.ptr : head->url->href.ptr);
    if (site_value.len)
        buf_printf(&line, " [%.*s]", STR_ARG(str_head(site_value, str_find_char(site_value, ' '))));
    if (proxy_value.len)
        buf_printf(&line, " [proxy: %.*s]", STR_ARG(str_head(proxy_value, str_find_char(proxy_value, ' '))));
    if (response->result == TRANSFER_OK)
        log_verbose("%s: %d", buf_cstr(&line), response->status);
    else
        log_verbose("%s: %.*s", buf_cstr(&line), STR_ARG(response->problem));
    buf_release(&line);
}

static void handle_failure(struct call_state *state)
{
    if (!state->transfer.connection_lost || ++state->lost_connections > MAX_LOST_CONNECTIONS) {
        call_finish(state);
        return;
    }
    state->call->rounds--;
    state->is_paced = true;
    pin_note_loss(state);
    call_advance(state);
}

/* Some sites give no challenge, and only hide their pages from anonymous visitors. */
static bool must_offer_password(const struct call_state *state)
{
    const struct auth_exchange *auth_exchange = &state->with_site;
    int status = state->call->response.status;
    return auth_exchange->is_check && !auth_exchange->rule && status >= 300 && status < 500 &&
           state->call->rounds == 1;
}

static void handle_site_response(struct call_state *state)
{
    struct auth_exchange *auth_exchange = &state->with_site;
    enum auth_exchange_result result =
        auth_exchange_handle_response(auth_exchange, &state->call->response, state->transfer.channel_binding);
    if (result == AUTH_EXCHANGE_OVER && must_offer_password(state)) {
        auth_exchange_volunteer(auth_exchange);
        result = auth_exchange->rule ? AUTH_EXCHANGE_GOES_ON : result;
    }
    bool concerns_token = state->oauth2_token && !auth_exchange->rule;
    if (!concerns_token || result == AUTH_EXCHANGE_GOES_ON || grant_handle_response(grant_of(state), state))
        call_follow(state, auth_exchange, result);
}

static void handle_proxy_response(struct call_state *state)
{
    struct transfer *transfer = &state->transfer;
    struct auth_exchange *auth_exchange = &state->with_proxy;
    if (transfer->proxy_refused) {
        state->is_paced = true; /* the site has seen nothing */
        call_follow(state, auth_exchange,
                    auth_exchange_handle_response(auth_exchange, transfer->response, (str){0}));
        return;
    }
    /* Any answer from beyond a tunnel shows that the proxy opened it. */
    bool is_own =
        route_has_http_proxy(&transfer->route) && !route_tunnels(&transfer->route, auth_exchange->url);
    auth_exchange_handle_response(auth_exchange,
                                  is_own ? transfer->response : &(struct response){.status = 200}, (str){0});
    if (transfer->opens_tunnel) {
        auth_exchange->stage = STAGE_CONNECTION_AUTHENTICATED;
        state->is_paced = true;
        call_advance(state);
    } else {
        handle_site_response(state);
    }
}

static void on_round_done(struct transfer *transfer)
{
    struct call_state *state = CONTAINER_OF(transfer, struct call_state, transfer);
    struct account *attempted[] = {auth_exchange_end_round(&state->with_site),
                                   auth_exchange_end_round(&state->with_proxy)};
    if (log_shows(LOG_VERBOSE) && !transfer->connection_lost)
        log_round(state);
    /* Waiting calls wake in the loop's next iteration, when this round has been judged. */
    for (size_t i = 0; i < COUNT_OF(attempted); i++)
        if (attempted[i])
            account_wake(attempted[i]);

    if (transfer->response->result != TRANSFER_OK)
        handle_failure(state);
    else if (state->proxy)
        handle_proxy_response(state);
    else
        handle_site_response(state);
}

static void add_private_header(struct call_state *state, str name, str value)
{
    VEC_PUSH(&state->transfer.private_headers, (struct header){name, value});
}

/* A header of -H gives way to the answer to a challenge, and to what a post says of itself. */
static bool is_displaced(const struct call_state *state, str name)
{
    const struct request *request = &state->call->request;
    return (state->authorization.len && str_eq_nocase(name, S("Authorization"))) ||
           (request->method && headers_get(&request->headers, name).ptr);
}

static void add_site_credentials(struct call_state *state)
{
    const struct identity *identity = gets_identity(state) ? state->site->identity : NULL;
    struct buf *authorization = &state->authorization;
    auth_exchange_write_header(&state->with_site, authorization);
    const struct secret *token = state->oauth2_token ? state->oauth2_token
                                 : identity          ? identity->bearer
                                                     : NULL;
    if (token && !state->with_site.rule && !state->is_internal)
        buf_printf(authorization, "Bearer %s", secret_reveal(token).ptr);
    if (authorization->len)
        add_private_header(state, S("Authorization"), buf_str(authorization));
    if (!identity)
        return;
    VEC_EACH (header, &identity->headers)
        if (!is_displaced(state, header->name))
            add_private_header(state, header->name, secret_reveal(header->value));
}

static void send_round(struct call_state *state, bool opens_tunnel)
{
    struct transfer *transfer = &state->transfer;
    response_release(transfer->response);
    state->authorization.len = state->proxy_authorization.len = transfer->private_headers.count = 0;
    if (!opens_tunnel)
        add_site_credentials(state);
    auth_exchange_write_header(&state->with_proxy, &state->proxy_authorization);
    transfer->proxy_authorization = buf_str(&state->proxy_authorization);
    transfer->ftp_login = state->with_site.is_plain_login ? state->with_site.rule : NULL;
    transfer->route.socks_login = state->with_proxy.is_plain_login ? state->with_proxy.rule : NULL;
    transfer->channel = state->pin ? state->pin->channel : NULL;
    transfer->opens_tunnel = opens_tunnel;
    transfer->same_connection = auth_exchange_needs_same_connection(&state->with_proxy) ||
                                (!opens_tunnel && auth_exchange_needs_same_connection(&state->with_site));
    /* A connection that is already logged in would prove nothing. */
    transfer->new_connection = !state->pin && (state->with_site.is_check || state->with_proxy.is_check);
    transfer->done = on_round_done;
    state->call->rounds++;
    state->is_paced = false;
    fetcher_start(state->client->fetcher, transfer);
}

static void make_token(struct job *job)
{
    handshake_step(&CONTAINER_OF(job, struct call_state, job)->occupied->handshake);
}

static void take_token(struct job *job)
{
    struct call_state *state = CONTAINER_OF(job, struct call_state, job);
    call_follow(state, state->occupied, auth_exchange_take_token(state->occupied));
}

static bool has_token(struct call_state *state, struct auth_exchange *auth_exchange)
{
    if (!auth_exchange_needs_token(auth_exchange))
        return true;
    state->occupied = auth_exchange;
    auth_exchange_prepare_handshake(auth_exchange);
    pool_submit(state->client->gss_queue, &state->job, make_token, take_token);
    return false;
}

static bool is_due(struct call_state *state)
{
    bool is_halfway = state->with_site.handshake.input.len || state->with_proxy.handshake.input.len;
    uint64_t wait = state->is_paced || !state->call->pace ? 0 : state->call->pace(state->call);
    state->is_paced = true;
    if (wait)
        call_sleep(state, is_halfway ? MIN(wait, MAX_HANDSHAKE_PAUSE_MS) : wait, call_advance);
    return !wait;
}

/* Each step that cannot be taken now sees to it that this is called again, or that the call ends. */
void call_advance(struct call_state *state)
{
    if (state->client->is_cancelled) {
        call_fail(state, TRANSFER_CANCELLED, S("cancelled"));
        return;
    }
    if (!is_due(state) || (grant_of(state) && !grant_admits(grant_of(state), state)))
        return;
    if (!state->pin &&
        (auth_exchange_is_bound(&state->with_site) || auth_exchange_is_bound(&state->with_proxy)))
        pin_take(state);
    if (!has_token(state, &state->with_proxy) || !account_admits(state, &state->with_proxy))
        return;
    if (must_open_tunnel(state))
        send_round(state, true);
    else if (has_token(state, &state->with_site) && account_admits(state, &state->with_site))
        send_round(state, false);
}
