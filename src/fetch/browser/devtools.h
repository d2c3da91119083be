/* The DevTools protocol: JSON messages, each ended by a NUL. It does no I/O of its own. */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "base/vec.h"
#include "model/json.h"

enum {
    DEVTOOLS_ID_SIZE = 80
};

/* `result` is NULL if the command failed. JSON that is passed to a callback lasts for the call only. */
typedef void devtools_reply(void *context, json_t *result);

struct devtools_command {
    json_int_t id;
    devtools_reply *reply;
    void *context;
};

/* Set the first three fields, and zero the rest. */
struct devtools {
    void (*write)(struct devtools *devtools, struct buf message); /* takes the message over */
    /* `session` is empty for an event of the browser itself. */
    void (*event)(void *context, str session, str method, json_t *params);
    void *context;

    json_int_t last_id;
    VEC(struct devtools_command) awaited;
    struct buf partial;
    bool is_muted;
};

void devtools_release(struct devtools *devtools);
/* Takes the next bytes from the browser, and calls back for each message that they complete. */
void devtools_receive(struct devtools *devtools, str bytes);
/* No callback is called after this one. A callback may call it. */
void devtools_mute(struct devtools *devtools);

/* Both take `params` over, which may be NULL. A NULL `session` addresses the browser itself. */
void devtools_call(struct devtools *devtools, const char *session, const char *method, json_t *params,
                   devtools_reply *reply, void *context);
void devtools_send(struct devtools *devtools, const char *session, const char *method, json_t *params);
/* Runs JavaScript in a page, and awaits its promise. Read the reply with devtools_value(). */
void devtools_evaluate(struct devtools *devtools, const char *session, str script, devtools_reply *reply,
                       void *context);
/* The reply has the "sessionId" by which to address the target. */
void devtools_attach(struct devtools *devtools, const char *target, devtools_reply *reply, void *context);
/* Drops the replies that are awaited for `context`. */
void devtools_forget(struct devtools *devtools, const void *context);

/* False if the result has no such member. */
bool devtools_copy_id(char id[DEVTOOLS_ID_SIZE], const json_t *result, const char *key);
/* What a script returned; NULL if it threw or its page went away. */
json_t *devtools_value(const json_t *result);

/* A member of an object, or of NULL. */
bool json_true_at(const json_t *object, const char *key);
/* A new JSON string, with what is not UTF-8 replaced. */
json_t *json_from_text(str text);
/* Appends `value` as JSON, and so as JavaScript. */
void json_append(struct buf *out, const json_t *value);
