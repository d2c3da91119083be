#include "push/api.h"

#include "base/pool.h"
#include "base/utf8.h"
#include "request/retry.h"

enum {
    MAX_PAUSE_SECONDS = 300,
    MAX_QUOTED = 300, /* bytes of an error's body */
};

bool api_open(struct api *api, const struct settings *settings, struct error *error)
{
    *api = (struct api){.target = &settings->push, .settings.network = settings->network};
    api->settings.auth.proxies = settings->auth.proxies;
    api->settings.network.max_size = api->settings.network.quota = api->settings.network.limit_rate = 0;
    if (!pool_init_loop(&api->loop, error))
        return false;
    struct client_options options = {
        .settings = &api->settings,
        .spool = arena_printf(&api->arena, "%s/.hallpass/spool", settings->output.dir)};
    api->client = client_new(&api->loop, &options, error);
    if (api->client)
        return true;
    api_close(api);
    return false;
}

void api_close(struct api *api)
{
    json_decref(api->answer);
    response_release(&api->call.response);
    if (api->client)
        client_free(api->client);
    uv_run(&api->loop, UV_RUN_DEFAULT);
    uv_loop_close(&api->loop);
    arena_release(&api->arena);
}

bool api_back_off(struct api *api, unsigned *retries)
{
    double asked = response_retry_after(&api->call.response);
    if (*retries >= api->settings.network.retries || asked > MAX_PAUSE_SECONDS)
        return false;
    double seconds = retry_back_off(&api->call, retries);
    uv_sleep((unsigned)(1000 * MAX(seconds, asked)));
    return true;
}

static void stop_loop(struct call *call)
{
    uv_stop(&CONTAINER_OF(call, struct api, call)->loop);
}

static void send_once(struct api *api, const struct request *request)
{
    response_release(&api->call.response);
    api->call =
        (struct call){.request = *request, .anonymous = true, .is_never_stored = true, .done = stop_loop};
    uv_update_time(&api->loop);
    client_send(api->client, &api->call);
    uv_run(&api->loop, UV_RUN_DEFAULT);
}

static bool read_answer(struct api *api, struct error *error)
{
    struct response *response = &api->call.response;
    if (api->call.access == ACCESS_LOCKED)
        return fail_with(error, FAULT_INCOMPLETE, "%.*s", STR_ARG(api->call.denial));
    if (response->result != TRANSFER_OK)
        return fail_with(error, FAULT_INCOMPLETE, "%.*s", STR_ARG(response->problem));
    if (!body_load(&response->body, error))
        return false;
    str body = buf_str(&response->body.memory);
    api->answer = json_loadb(body.ptr, body.len, JSON_ALLOW_NUL, NULL);
    if (response->status / 100 == 2)
        return true;
    /* The body of a refusal may repeat a part of the key. */
    if (response->status == 401 || response->status == 403)
        return fail_with(
            error, FAULT_INCOMPLETE,
            "the engine answered %d; give a key that may write to the index in HALLPASS_PUSH_KEY",
            response->status);
    struct buf quoted = {0};
    secrets_mask(&quoted, api->answer ? body : S(""));
    fail_with(error, FAULT_INCOMPLETE, "the engine answered %d %.*s", response->status,
              STR_ARG(str_head(buf_str(&quoted), MAX_QUOTED)));
    buf_release(&quoted);
    return false;
}

static void add_headers(const struct api *api, struct api_request what, struct arena *arena,
                        header_list *headers)
{
    VEC_PUSH_IN(arena, headers, (struct header){S("Accept"), S("application/json")});
    VEC_PUSH_IN(arena, headers, (struct header){S("Accept-Encoding"), S("identity")});
    if (what.method)
        VEC_PUSH_IN(arena, headers,
                    (struct header){S("Content-Type"), what.type.len ? what.type : S("application/json")});
    if (api->target->authorization)
        VEC_PUSH_IN(arena, headers,
                    (struct header){S("Authorization"), secret_reveal(api->target->authorization)});
}

bool api_send(struct api *api, struct api_request request, struct error *error)
{
    struct arena arena = {0};
    struct request whole = {.method = request.method, .body = request.body};
    json_decref(api->answer);
    api->answer = NULL;
    str href = str_of(arena_printf(&arena, "%s%s", api->target->engine_url, request.path));
    bool ok = url_parse(&arena, href, NULL, &whole.url, NULL) == URL_OK ||
              fail_with(error, FAULT_INCOMPLETE, "its URL is too long");
    add_headers(api, request, &arena, &whole.headers);
    for (unsigned retries = 0; ok;) {
        send_once(api, &whole);
        if (!response_is_worth_retrying(&api->call.response) || !api_back_off(api, &retries))
            break;
    }
    ok = ok && read_answer(api, error);
    arena_release(&arena);
    return ok;
}
