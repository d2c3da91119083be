/* The bulk API of OpenSearch and Elasticsearch, which answers 200 and then tells of each operation. */
#include "model/json.h"
#include "push/engine.h"

/* Otherwise a first title that looks like a date would have all other titles rejected. */
#define INDEX_SETTINGS S("{\"mappings\":{\"date_detection\":false}}")

static bool prepare(struct api *api)
{
    struct error ignored;
    const char *index = api->target->index;
    if (api_send(api, (struct api_request){.path = arena_printf(&api->arena, "%s/_count", index)},
                 &ignored)) {
        const json_t *count = json_object_get(api->answer, "count");
        return json_is_integer(count) && json_integer_value(count) == 0;
    }
    if (!str_eq(json_text_at(json_object_get(api->answer, "error"), "type"), S("index_not_found_exception")))
        return false;
    api_send(api, (struct api_request){"PUT", index, .body = INDEX_SETTINGS}, &ignored);
    return true;
}

static const char *verb_of(const struct operation *operation)
{
    return operation->document.len ? "index" : "delete";
}

static void read_item(struct api *api, const json_t *item, struct operation *operation)
{
    const json_t *result = json_object_get(item, verb_of(operation)),
                 *cause = json_object_get(result, "error");
    json_int_t status = json_integer_value(json_object_get(result, "status"));
    if (status / 100 == 2 || (status == 404 && !operation->document.len))
        operation->is_done = true;
    else if (status != 429 && status < 500)
        operation->rejection = str_of(arena_printf(&api->arena, "%d %.*s: %.*s", (int)status,
                                                   STR_ARG(json_text_at(cause, "type")),
                                                   STR_ARG(json_text_at(cause, "reason"))));
}

static bool read_results(struct api *api, struct operation *operations, size_t count, struct error *error)
{
    const json_t *items = json_object_get(api->answer, "items");
    bool has_no_errors = json_is_false(json_object_get(api->answer, "errors"));
    if (!has_no_errors && json_array_size(items) != count)
        return fail_with(error, FAULT_INCOMPLETE, "the answer is not that of a bulk request; check the URL");
    for (size_t i = 0; i < count; i++) {
        if (has_no_errors)
            operations[i].is_done = true;
        else
            read_item(api, json_array_get(items, i), &operations[i]);
    }
    return true;
}

static bool send_bulk(struct api *api, struct operation *operations, size_t count, struct error *error)
{
    struct buf body = {0};
    for (size_t i = 0; i < count; i++) {
        buf_printf(&body, "{\"%s\":{\"_id\":\"%s\"}}\n", verb_of(&operations[i]), operations[i].item->id);
        buf_add(&body, operations[i].document);
    }
    struct api_request request = {"POST", arena_printf(&api->arena, "%s/_bulk", api->target->index),
                                  S("application/x-ndjson"), buf_str(&body)};
    bool ok = api_send(api, request, error) && read_results(api, operations, count, error);
    buf_release(&body);
    return ok;
}

const struct engine opensearch_engine = {prepare, send_bulk};
