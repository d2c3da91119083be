/* Holds calls back while their password is being tried or is in doubt, and checks a doubtful one. */
#include "request/client_private.h"

/* A request for a URL that the account's password has opened before. */
struct check {
    struct call call;
    struct client *client;
    struct account *account;
    struct buf href;
    bool is_of_proxy;
    struct list refused; /* the calls whose refusal it explains */
};

static struct call_state *shift_call(struct list *list)
{
    struct list_node *node = list_shift(list);
    return node ? CONTAINER_OF(node, struct call_state, node) : NULL;
}

bool account_admits(struct call_state *state, struct auth_exchange *auth_exchange)
{
    if (!auth_exchange_bears_password(auth_exchange) || auth_exchange->is_check)
        return true;
    enum account_state status = account_state(auth_exchange->account);
    const struct password_gate *gate = &state->client->password_gate;
    if (status == ACCOUNT_READY && !auth_exchange->account->has_worked && gate->may_try &&
        !gate->may_try(gate->context, auth_exchange->account)) {
        list_append(&auth_exchange->account->waiting, &state->node);
        return false;
    }
    if (status == ACCOUNT_BUSY) {
        state->is_paced = false;
        list_append(&auth_exchange->account->waiting, &state->node);
    } else if (status != ACCOUNT_READY) {
        call_follow(state, auth_exchange, auth_exchange_give_up(auth_exchange));
    }
    return status == ACCOUNT_READY;
}

void account_wake(struct account *account)
{
    for (struct call_state *state; (state = shift_call(&account->waiting));)
        call_sleep(state, 0, call_advance);
}

static void resume(struct call_state *state)
{
    if (state->client->is_cancelled)
        call_advance(state);
    else
        call_follow(state, state->occupied, auth_exchange_resume(state->occupied));
}

static enum account_check verdict_of(const struct check *check)
{
    const struct call *call = &check->call;
    int status = call->response.status;
    if (call->response.result != TRANSFER_OK || status >= 500 || status == 429)
        return CHECK_INCONCLUSIVE;
    if (status == (check->is_of_proxy ? 407 : 401))
        return CHECK_REFUSED;
    if (check->is_of_proxy)
        return CHECK_PASSED;
    if (call->access == ACCESS_GRANTED)
        return check->account->known_good_url_is_private || status < 300 ? CHECK_PASSED : CHECK_REFUSED;
    return call->access == ACCESS_OPEN ? CHECK_POINTLESS : CHECK_INCONCLUSIVE;
}

/* A check keeps to the pace of the call that caused it. */
static uint64_t pace_check(struct call *call)
{
    struct list_node *first = CONTAINER_OF(call, struct check, call)->refused.first;
    struct call *cause = CONTAINER_OF(first, struct call_state, node)->call;
    return cause->pace ? cause->pace(cause) : 0;
}

static void start_check(struct client *client, struct account *account, bool is_of_proxy);

static void on_checked(struct call *call)
{
    struct check *check = CONTAINER_OF(call, struct check, call);
    struct account *account = check->account;
    enum account_check verdict = verdict_of(check);
    account->is_being_checked = false;
    account_end_check(account, verdict);
    /* A refusal that came during a good check may be the first of a changed password. */
    if (verdict == CHECK_PASSED && account->refused.count)
        start_check(check->client, account, check->is_of_proxy);
    else
        list_splice(&check->refused, &account->refused);
    for (struct call_state *state; (state = shift_call(&check->refused));) {
        if (verdict == CHECK_INCONCLUSIVE && !account->is_lost && !check->client->is_cancelled)
            call_fail(state, TRANSFER_FAILED,
                      S("the password was refused, and a page that it had opened did not answer"));
        else
            call_sleep(state, 0, resume);
    }
    if (!account->is_being_checked)
        account_wake(account);
    response_release(&call->response);
    buf_release(&check->href);
    free(check);
}

static void start_check(struct client *client, struct account *account, bool is_of_proxy)
{
    struct check *check = mem_alloc(sizeof *check);
    *check = (struct check){.client = client,
                            .account = account,
                            .is_of_proxy = is_of_proxy,
                            .refused = list_take(&account->refused)};
    account->needs_check = account->is_being_checked = true;
    buf_add(&check->href, buf_str(&account->known_good_url));
    url_from_href(str_of(buf_cstr(&check->href)), &check->call.request.url);
    check->call.anonymous = is_of_proxy;
    check->call.origin_crawled = true;
    check->call.pace = pace_check;
    check->call.done = on_checked;
    /* An empty jar: a session cookie must not open the URL, but a handshake may need its own cookies. */
    check->call.jar = jar_new();
    struct call_state *state = call_prepare(client, &check->call);
    jar_free(check->call.jar);
    state->is_paced = false;
    state->transfer.headers_only = true;
    (is_of_proxy ? &state->with_proxy : &state->with_site)->is_check = true;
    call_begin(state);
}

void account_check(struct call_state *state, struct auth_exchange *auth_exchange)
{
    struct account *account = auth_exchange->account;
    state->occupied = auth_exchange;
    if (account->is_lost) {
        resume(state);
        return;
    }
    list_append(&account->refused, &state->node);
    if (!account->is_being_checked)
        start_check(state->client, account, auth_exchange == &state->with_proxy);
}
