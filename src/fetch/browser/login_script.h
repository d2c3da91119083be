/* The two ends of a call on login.js: its text, and the controls that its survey lists. */
#pragma once

#include <jansson.h>

#include "fetch/browser/window.h"

enum {
    MAX_CODE_FIELDS = 12
};

/* Appends an expression for the script's object, which knows the words of keywords/forms.def. */
void login_script_add(struct buf *script);

/* What a page asks for, as indexes of its survey's controls. */
struct login_request {
    struct login_controls controls;
    size_t codes[MAX_CODE_FIELDS];
    size_t code_count;
};

struct login_request login_script_request(const struct window_options *options, const struct url *url,
                                          const json_t *survey);
/* The `places` that the script's fill() takes. */
json_t *login_script_places(const struct login_request *request);
