/* Connections that NTLM or Negotiate has authenticated, kept for the next call with the same logins. */
#include "request/client_private.h"

static const struct password_rule *bound_login(const struct auth_exchange *auth_exchange)
{
    return auth_exchange_is_bound(auth_exchange) ? auth_exchange->rule : NULL;
}

static void pin_free(struct pin *pin)
{
    channel_free(pin->channel);
    free(pin);
}

static struct pin *find_idle(const struct call_state *state)
{
    if (state->with_site.is_check || state->with_proxy.is_check)
        return NULL;
    LIST_EACH (node, &state->site->idle_pins) {
        struct pin *pin = CONTAINER_OF(node, struct pin, in_site);
        if (pin->proxy == state->proxy &&
            (!pin->site_login || pin->site_login == bound_login(&state->with_site)))
            return pin;
    }
    return NULL;
}

void pin_take(struct call_state *state)
{
    struct pin *pin = find_idle(state);
    if (pin) {
        list_remove(&pin->site->idle_pins, &pin->in_site);
        list_remove(&state->client->idle_pins, &pin->in_client);
    } else {
        pin = mem_alloc(sizeof *pin);
        *pin = (struct pin){
            .site = state->site, .proxy = state->proxy, .channel = channel_new(state->client->fetcher)};
    }
    state->pin = pin;
    auth_exchange_bind(&state->with_site, pin->site_login);
    auth_exchange_bind(&state->with_proxy, pin->proxy_login);
}

void pin_note_loss(struct call_state *state)
{
    state->pin->site_login = state->pin->proxy_login = NULL;
    auth_exchange_bind(&state->with_site, NULL);
    auth_exchange_bind(&state->with_proxy, NULL);
}

static void close_longest_idle(struct client *client)
{
    struct pin *pin = CONTAINER_OF(list_shift(&client->idle_pins), struct pin, in_client);
    list_remove(&pin->site->idle_pins, &pin->in_site);
    pin_free(pin);
}

/* A login stays on record even if this call did not use it, since the server may still honour it. */
static void note_login(const struct auth_exchange *auth_exchange, const struct password_rule **login)
{
    if (auth_exchange_is_bound(auth_exchange) && auth_exchange->stage == STAGE_CONNECTION_AUTHENTICATED)
        *login = auth_exchange->rule;
}

void pin_return(struct call_state *state)
{
    struct client *client = state->client;
    const struct call *call = state->call;
    struct pin *pin = state->pin;
    if (!pin)
        return;
    /* A public page answers the opening of a handshake, which leaves the connection as it was. */
    bool is_complete = !auth_exchange_is_bound(&state->with_site) ||
                       state->with_site.stage == STAGE_CONNECTION_AUTHENTICATED ||
                       auth_exchange_has_token(&state->with_site, HANDSHAKE_OPENING);
    if (call->response.result != TRANSFER_OK || call->access >= ACCESS_DENIED || !is_complete) {
        pin_free(pin);
        return;
    }
    note_login(&state->with_site, &pin->site_login);
    note_login(&state->with_proxy, &pin->proxy_login);
    list_prepend(&pin->site->idle_pins, &pin->in_site);
    list_append(&client->idle_pins, &pin->in_client);
    /* Each holds several descriptors. */
    if (client->idle_pins.count >
        MAX(client_capacity(client) / 4, client->options.settings->network.connections))
        close_longest_idle(client);
}

void pins_release(struct client *client)
{
    while (client->idle_pins.first)
        close_longest_idle(client);
}
