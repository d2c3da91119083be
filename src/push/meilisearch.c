/* Meilisearch answers a write with a task, which succeeds or fails later, and as a whole. */
#include "model/json.h"
#include "push/engine.h"

enum {
    MIN_POLL_MILLISECONDS = 20,
    MAX_POLL_MILLISECONDS = 1000,
    TIMEOUTS_PER_TASK = 10, /* a task waits behind those of other indexes too */
};

static bool says_no_index(const json_t *cause)
{
    return str_eq(json_text_at(cause, "code"), S("index_not_found"));
}

static const char *index_path(struct api *api, const char *rest)
{
    return arena_printf(&api->arena, "indexes/%s/%s", api->target->index, rest);
}

/* The first documents create the index. */
static bool prepare(struct api *api)
{
    struct error ignored;
    if (!api_send(api, (struct api_request){.path = index_path(api, "stats")}, &ignored))
        return says_no_index(api->answer);
    const json_t *count = json_object_get(api->answer, "numberOfDocuments");
    return json_is_integer(count) && json_integer_value(count) == 0;
}

/* Leaves the ended task as the API's answer. */
static bool await_task(struct api *api, struct error *error)
{
    const json_t *uid = json_object_get(api->answer, "taskUid");
    if (!json_is_integer(uid))
        return fail_with(error, FAULT_INCOMPLETE, "the answer is not Meilisearch's; check the URL");
    struct api_request poll = {.path = arena_printf(&api->arena, "tasks/%lld", json_integer_value(uid))};
    double seconds_left = TIMEOUTS_PER_TASK * api->settings.network.timeout;
    for (unsigned pause = MIN_POLL_MILLISECONDS; seconds_left > 0;
         pause = MIN(2 * pause, MAX_POLL_MILLISECONDS)) {
        uv_sleep(pause);
        seconds_left -= pause / 1000.0;
        if (!api_send(api, poll, error))
            return fail_at(error, "%s", poll.path);
        if (!str_is_one_of(json_text_at(api->answer, "status"), "enqueued processing"))
            return true;
    }
    return fail_with(error, FAULT_INCOMPLETE, "%s has not ended yet; a longer --timeout waits longer",
                     poll.path);
}

static bool check_task(const json_t *task, bool is_deletion, struct error *error)
{
    const json_t *cause = json_object_get(task, "error");
    if (str_eq(json_text_at(task, "status"), S("succeeded")) || (is_deletion && says_no_index(cause)))
        return true;
    return fail_with(error, FAULT_INCOMPLETE, "its task ended as '%.*s': %.*s",
                     STR_ARG(json_text_at(task, "status")), STR_ARG(json_text_at(cause, "message")));
}

static void write_array(struct buf *out, const struct operation *operations, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buf_add_char(out, i ? ',' : '[');
        if (operations[i].document.len)
            buf_add(out, operations[i].document);
        else
            buf_printf(out, "\"%s\"", operations[i].item->id);
    }
    buf_add_char(out, ']');
}

static bool send_task(struct api *api, struct operation *operations, size_t count, struct error *error)
{
    bool is_deletion = !operations->document.len;
    /* Without a named key it would refuse chunks, which have two members that end in "id". */
    const char *path = index_path(api, is_deletion ? "documents/delete-batch" : "documents?primaryKey=id");
    struct buf body = {0};
    write_array(&body, operations, count);
    bool ok = api_send(api, (struct api_request){"POST", path, .body = buf_str(&body)}, error) &&
              await_task(api, error) && check_task(api->answer, is_deletion, error);
    for (size_t i = 0; i < count; i++)
        operations[i].is_done = ok;
    buf_release(&body);
    return ok;
}

const struct engine meilisearch_engine = {prepare, send_task};
