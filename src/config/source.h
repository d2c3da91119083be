/* A text file that a user wrote, and a cursor in it that knows its line. */
#pragma once

#include "config/loader.h"

#define SETTINGS_FILE_LIMIT (16 * MIB)
#define URL_LIST_LIMIT (512 * MIB)

struct source {
    str rest; /* without a BOM; every line ends in LF alone. It lives in the loader's arena. */
    struct source_location location; /* of the start of `rest` */
};

/* `named_by` is the setting to blame if the file cannot be read. */
bool source_open(struct loader *loader, const char *path, const struct written *named_by,
                 struct source *source);
/* The same for a list of URLs, which may be longer; "-" is stdin. */
bool source_open_list(struct loader *loader, const char *path, const struct written *named_by,
                      struct source *source);

/* Takes up to `count` bytes. */
str source_take(struct source *source, size_t count);
void source_skip_space(struct source *source);
/* Takes a line as it stands. False after the last. */
bool source_next_line(struct source *source, str *line, struct source_location *location);
/* Takes the next line that is neither blank nor a '#' comment, trimmed. */
bool source_next_entry(struct source *source, str *line, struct source_location *location);
