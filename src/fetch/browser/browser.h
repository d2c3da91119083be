/* One running Chromium, driven over a pair of pipes. For the network thread. */
#pragma once

#include "fetch/browser/devtools.h"
#include "fetch/browser/profile.h"
#include "model/settings.h"

#define POLICY_ADVICE \
    "Ask its administrator about RemoteDebuggingAllowed and DeveloperToolsAvailability, name another " \
    "browser with --browser-path, or log in yourself and use --cookies FILE"
/* Under one of the two policies a browser answers, but lets nobody attach to a page. */
#define NO_WINDOW_MESSAGE \
    "the browser lets hallpass drive no window, as when a policy forbids DevTools. " POLICY_ADVICE

enum {
    BROWSER_START_LIMIT_MS = 60000
};

#define NO_SOCKETS_POLICY "connect-src http: https: data: blob:"

struct browser;

struct browser_launch {
    const struct settings *settings;
    struct profile *profile; /* free it after the browser */
    bool headless;
    const char *const *flags; /* further ones, up to a NULL */

    void (*event)(void *context, str session, str method, json_t *params);
    /* It quit or died; free it. If it never answered, `failure` says why; else that is NULL. */
    void (*ended)(void *context, const struct error *failure);
    void *context;
};

struct browser *browser_new(uv_loop_t *loop, const struct browser_launch *launch, struct error *error);
/* Kills all its processes. Nothing is called back afterwards. A callback may call it. */
void browser_free(struct browser *browser);

struct devtools *browser_devtools(struct browser *browser);
/* Lets it save its profile and quit. Only `ended` is called back afterwards. */
void browser_quit(struct browser *browser);
