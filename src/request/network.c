#include "request/network.h"

#include "documents/documents.h"
#include "request/outage.h"

enum {
    MAX_WORKERS = 16
};

unsigned network_worker_count(void)
{
    /* At least two, so that one long job, such as a huge file, does not hold up all others. */
    return MIN(MAX(uv_available_parallelism(), 2), MAX_WORKERS);
}

static void poll_network(struct scheduler *scheduler)
{
    struct network *network = CONTAINER_OF(scheduler, struct network, scheduler);
    const struct network_hooks *hooks = &network->hooks;
    if (!network->is_finished && !network_is_stopping(network)) {
        hooks->work(hooks->context);
        return;
    }
    outages_abandon(network);
    if (hooks->drain ? hooks->drain(hooks->context) : network_is_quiet(network))
        uv_stop(&network->loop);
}

void network_run(struct network *network)
{
    uv_run(&network->loop, UV_RUN_DEFAULT);
}

bool network_init(struct network *network, const struct settings *settings, const char *spool,
                  struct network_hooks hooks, struct error *error)
{
    *network = (struct network){.settings = settings, .spool = spool, .hooks = hooks};
    if (!pool_init_loop(&network->loop, error))
        return false;
    secrets_add_given(network->settings);
    network->pool = pool_new(&network->loop, network_worker_count());
    scheduler_init(&network->scheduler, &network->loop, &settings->network,
                   (struct scheduler_hooks){poll_network, hooks.send_page});
    struct client_options options = {settings, spool, hooks.trace, hooks.context};
    network->client = client_new(&network->loop, &options, error);
    if (!network->client)
        return false;
    network->scheduler.capacity = client_capacity(network->client);
    network->public_jar = jar_new();
    return true;
}

void network_release(struct network *network)
{
    if (!network->pool)
        return;
    if (network->client) {
        jar_free(network->public_jar);
        client_free(network->client);
    }
    map_release(&network->rendered_origins);
    buf_release(&network->applications);
    outages_release(network);
    vault_release(&network->vault);
    scheduler_release(&network->scheduler);
    pool_free(network->pool);
    uv_run(&network->loop, UV_RUN_DEFAULT);
    uv_loop_close(&network->loop);
}

void network_stop(struct network *network, const struct error *cause)
{
    if (network_is_stopping(network))
        return;
    network->failure = *cause;
    documents_interrupt();
    client_cancel_all(network->client);
    scheduler_request_poll(&network->scheduler);
}

void network_stop_with(struct network *network, enum fault fault, const char *format, ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    error_vformat(&cause, fault, format, arguments);
    va_end(arguments);
    network_stop(network, &cause);
}

bool network_stops_at(struct network *network, const struct call *call)
{
    if (call->response.result == TRANSFER_LOCAL_FAULT)
        network_stop_with(network, FAULT_LOCAL, "%.*s", STR_ARG(call->response.problem));
    else if (call->access == ACCESS_LOCKED)
        network_stop_with(network, FAULT_LOGIN, "%s: %.*s", call->request.url.href.ptr,
                          STR_ARG(call->denial));
    /* A login may still be under way when the work is finished, and it is no failure to cut that short. */
    return network_is_stopping(network) || call->response.result == TRANSFER_CANCELLED;
}

bool network_is_quiet(const struct network *network)
{
    return network->scheduler.in_flight == 0 && pool_load(network->pool) == 0;
}
