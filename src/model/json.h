/* For the modules that read JSON, and so link Jansson. */
#pragma once

#include <jansson.h>

#include "base/str.h"

/* A member of an object, or of NULL. It ends in NUL, and is empty if it is missing or no string. */
static inline str json_text_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_string(value) ? (str){json_string_value(value), json_string_length(value)} : S("");
}
