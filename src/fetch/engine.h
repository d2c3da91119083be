/* Drives libcurl's multi handles from a libuv loop, and holds all of them to one rate. */
#pragma once

#include <curl/curl.h>
#include <uv.h>

#include "base/str.h"

/* The sockets of all engines. */
struct poller;
/* One multi handle, and so one set of connections. */
struct engine;

/* `rate` is in bytes a second, 0 for no limit. `finished` is called once the handle has left its engine. */
struct poller *poller_new(uv_loop_t *loop, uint64_t rate, void (*finished)(CURL *easy, CURLcode code));
/* Its engines must have been freed. */
void poller_free(struct poller *poller);

void poller_set_rate(struct poller *poller, uint64_t rate);
/* Counts received bytes against the rate. */
void poller_charge(struct poller *poller, size_t bytes);
/* The milliseconds until they are within it. */
uint64_t poller_debt(const struct poller *poller);
/* Milliseconds, on a clock that stands still while the rate holds transfers back. */
uint64_t poller_clock(const struct poller *poller);

/* A CURLOPT_CLOSESOCKETFUNCTION. */
int poller_close_socket(void *poller, curl_socket_t fd);

struct engine *engine_new(struct poller *poller, unsigned kept_connections);
/* It may be called from `finished`. */
void engine_free(struct engine *engine);

bool engine_add(struct engine *engine, CURL *easy);
void engine_remove(struct engine *engine, CURL *easy);
/* Promises that libcurl will close this socket through poller_close_socket(). */
void engine_adopt_socket(struct engine *engine, curl_socket_t fd);
/* The socket of an engine with one connection. libcurl 7 does not tell it while a transfer runs. */
curl_socket_t engine_only_socket(const struct engine *engine);
