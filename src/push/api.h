/* Blocking calls to an engine's JSON API, through a client that knows none of the sites' credentials. */
#pragma once

#include <jansson.h>

#include "request/client.h"

struct api {
    const struct push_settings *target;
    struct settings settings; /* the network's and the proxies, and nothing else */
    uv_loop_t loop;
    struct client *client;
    struct call call; /* the last */
    json_t *answer;   /* to the last; NULL unless it was JSON */
    struct arena arena;
};

/* Close it only if this works. */
bool api_open(struct api *api, const struct settings *settings, struct error *error);
void api_close(struct api *api);

struct api_request {
    const char *method; /* NULL for GET */
    const char *path;   /* below the engine's URL */
    str type, body;     /* an empty type is JSON's */
};

/* Retries what may be transient, so the request must be idempotent. False unless the answer is a 2xx. */
bool api_send(struct api *api, struct api_request request, struct error *error);
/* Waits before another try. False if --retries allows none. */
bool api_back_off(struct api *api, unsigned *retries);
