/* Waits for a tab's page to come to rest, and has it take each step of exploring. It ends in tab_capture().
 */
#pragma once

#include "fetch/browser/tab.h"

/* Calls a method of settle.js, and takes `argument` over. The reply, if any, is dropped when a request
 * begins. */
void rest_call_page(struct tab *tab, const char *method, json_t *argument, devtools_reply *reply);
void rest_forget(struct tab *tab);

/* The events of the page's own view of its requests. */
void rest_load_began(struct tab *tab, json_t *params);
void rest_load_ended(struct tab *tab, json_t *params);
