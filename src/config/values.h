/* What was given for each option, checked and parsed in one way wherever it was written. */
#pragma once

#include "config/options.h"

struct loader;

/* A higher layer's values replace a lower one's. */
enum layer {
    LAYER_DEFAULT,
    LAYER_IMPORTED, /* from another tool's file */
    LAYER_ENVIRONMENT,
    LAYER_YAML,
    LAYER_COMMAND_LINE,
};

/* A setting as its user wrote it. */
struct written {
    enum layer layer;
    struct source_location location;
    const char *name; /* "--depth", "depth" or "level" */
    str text;
};

/* Which fields hold the meaning depends on the option's kind. All lives in the loader's arena. */
struct value {
    struct written written; /* its text ends in NUL; a path is ready to open */
    uint64_t number;        /* also a flag, a size or a choice */
    double seconds;
    struct url url; /* for a header that was copied from a request, that request's */
    struct url_extras extras;
    bool subdomains;
    const struct regex *regex;
    str name, content; /* of a header or field; `content` is also a TOTP key's bytes */
    struct totp_format totp_format;
    const struct secret *secret; /* of a user: the password, once it has been looked for */
};

struct value_list {
    VEC(struct value) all;
};

/* Zeroed, it has no values. */
struct values {
    struct value_list of[OPTION_COUNT];
};

#define VALUE_EACH(value, values, id) VEC_EACH (value, &(values)->of[id].all)

bool value_parse(struct loader *loader, enum option_id id, struct written written, struct value *value);
/* Parses it, and keeps it unless a higher layer has set the option. */
bool values_set(struct loader *loader, struct values *values, enum option_id id, struct written written);

/* Calls `read` on the file that a top-level option names, if it names one. */
bool values_read_file(struct loader *loader, enum option_id id,
                      bool (*read)(struct loader *loader, const struct written *file));

/* The last value, or NULL. */
struct value *values_get(const struct values *values, enum option_id id);
/* These give NULL, false or zero for an option without a value. */
const char *values_text(const struct values *values, enum option_id id);
bool values_flag(const struct values *values, enum option_id id);
uint64_t values_number(const struct values *values, enum option_id id);
double values_seconds(const struct values *values, enum option_id id);
const struct regex *values_regex(const struct values *values, enum option_id id);
/* Whether the option has a value, other than a flag's "false". */
bool values_has(const struct values *values, enum option_id id);

/* "example.org/docs" gets `scheme`. The message names no location, and never shows userinfo. */
bool url_as_typed(struct loader *loader, str text, const char *scheme, struct url *url,
                  struct url_extras *extras);
/* As "https://"; empty if the text starts with none. */
str scheme_prefix(str text);
bool has_control_character(str text);
