/* The requests of a tab's page, between the browser and the renderer's caller. */
#pragma once

#include "fetch/browser/tab.h"

/* Takes the parameters of a Fetch.requestPaused. */
void intercept_request(struct tab *tab, json_t *params);
/* The page is over: later answers to its requests go nowhere. */
void intercept_abandon(struct tab *tab);
