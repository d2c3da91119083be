#include "fetch/browser/devtools.h"

#include "base/utf8.h"

bool json_true_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

json_t *json_from_text(str text)
{
    struct buf valid = {0};
    utf8_add_repaired(&valid, text);
    json_t *value = mem_checked(json_stringn_nocheck(buf_cstr(&valid), valid.len));
    buf_release(&valid);
    return value;
}

static int append_piece(const char *piece, size_t size, void *out)
{
    buf_add(out, (str){piece, size});
    return 0;
}

void json_append(struct buf *out, const json_t *value)
{
    json_dump_callback(value, append_piece, out, JSON_COMPACT | JSON_ENCODE_ANY);
}

json_t *devtools_value(const json_t *result)
{
    if (json_object_get(result, "exceptionDetails"))
        return NULL;
    return json_object_get(json_object_get(result, "result"), "value");
}

void devtools_call(struct devtools *devtools, const char *session, const char *method, json_t *params,
                   devtools_reply *reply, void *context)
{
    json_int_t id = ++devtools->last_id;
    if (reply)
        VEC_PUSH(&devtools->awaited, (struct devtools_command){id, reply, context});
    json_t *command =
        json_pack("{sI ss so* ss*}", "id", id, "method", method, "params", params, "sessionId", session);
    struct buf message = {0};
    json_append(&message, mem_checked(command));
    buf_add_char(&message, '\0');
    json_decref(command);
    devtools->write(devtools, message);
}

void devtools_send(struct devtools *devtools, const char *session, const char *method, json_t *params)
{
    devtools_call(devtools, session, method, params, NULL, NULL);
}

void devtools_evaluate(struct devtools *devtools, const char *session, str script, devtools_reply *reply,
                       void *context)
{
    json_t *params =
        json_pack("{so sb sb}", "expression", json_from_text(script), "awaitPromise", 1, "returnByValue", 1);
    devtools_call(devtools, session, "Runtime.evaluate", params, reply, context);
}

void devtools_attach(struct devtools *devtools, const char *target, devtools_reply *reply, void *context)
{
    json_t *params = json_pack("{ss sb}", "targetId", target, "flatten", 1);
    devtools_call(devtools, NULL, "Target.attachToTarget", params, reply, context);
}

bool devtools_copy_id(char id[DEVTOOLS_ID_SIZE], const json_t *result, const char *key)
{
    return snprintf(id, DEVTOOLS_ID_SIZE, "%s", json_text_at(result, key).ptr) > 0;
}

static struct devtools_command take_command(struct devtools *devtools, size_t index)
{
    struct devtools_command command = devtools->awaited.items[index];
    devtools->awaited.items[index] = devtools->awaited.items[--devtools->awaited.count];
    return command;
}

void devtools_forget(struct devtools *devtools, const void *context)
{
    for (size_t i = devtools->awaited.count; i-- > 0;)
        if (devtools->awaited.items[i].context == context)
            take_command(devtools, i);
}

static void deliver_reply(struct devtools *devtools, json_int_t id, json_t *result)
{
    for (size_t i = 0; i < devtools->awaited.count; i++) {
        if (devtools->awaited.items[i].id == id) {
            struct devtools_command command = take_command(devtools, i);
            command.reply(command.context, result);
            return;
        }
    }
}

static void deliver(struct devtools *devtools, str text)
{
    json_t *message = json_loadb(text.ptr, text.len, JSON_ALLOW_NUL, NULL);
    const json_t *id = json_object_get(message, "id");
    if (id)
        deliver_reply(devtools, json_integer_value(id), json_object_get(message, "result"));
    else if (message)
        devtools->event(devtools->context, json_text_at(message, "sessionId"),
                        json_text_at(message, "method"), json_object_get(message, "params"));
    json_decref(message);
}

void devtools_receive(struct devtools *devtools, str bytes)
{
    while (bytes.len && !devtools->is_muted) {
        size_t end = str_find_char(bytes, '\0');
        buf_add(&devtools->partial, str_head(bytes, end));
        if (end == STR_NONE)
            return;
        deliver(devtools, buf_str(&devtools->partial));
        buf_release(&devtools->partial);
        bytes = str_skip(bytes, end + 1);
    }
}

void devtools_mute(struct devtools *devtools)
{
    devtools->is_muted = true;
}

void devtools_release(struct devtools *devtools)
{
    VEC_RELEASE(&devtools->awaited);
    buf_release(&devtools->partial);
}
