/* What anchors say. A label is a view into the body unless it has to be decoded or pieced together. */
#pragma once

#include "extract/links.h"

enum {
    LABEL_LIMIT = 80
};

/* Zeroed, it is outside any anchor. */
struct label_reader {
    bool is_open;
    size_t index; /* of the anchor's reference */
    str text;     /* so far */
    bool ends_in_space;
    str fallback; /* undecoded */
};

/* Whether it leads nowhere, so that only a script can answer its click. */
bool anchor_is_command(const struct token *anchor);

#define LABEL_OF_COMMAND SIZE_MAX
/* Starts on the anchor whose reference has this index, or on a command. */
void label_open(struct label_reader *reader, size_t index, const struct token *anchor);
/* For each token while it is open. */
void label_read(struct label_reader *reader, struct references *references, const struct token *token);
