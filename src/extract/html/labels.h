/* What anchors and other elements to click say. A label is a view into the body unless it has to be decoded
 * or pieced together. */
#pragma once

#include "extract/links.h"

enum {
    LABEL_LIMIT = 80
};

/* Zeroed, it is outside any anchor. */
struct label_reader {
    bool is_open;
    size_t index, end; /* of the element's references */
    str element;       /* its name, unless it is an anchor */
    size_t depth;      /* of the open elements of that name */
    str text;          /* so far */
    bool ends_in_space;
    str first_caption;
    const struct cue *cues;
    unsigned cue_count;
    bool may_be_intercepted; /* few anchors have a handler, and the others need no search for one */
    str attributes;          /* the anchor's, as written */
    str wrapper;             /* the undecoded caption of an element that was opened with no text since */
};

/* Whether it leads nowhere, so that only a script can answer its click. */
bool anchor_is_command(const struct token *anchor);

#define LABEL_OF_COMMAND SIZE_MAX
/* Starts on the element whose references are the last, from this index on, or on a command. */
void label_open(struct label_reader *reader, struct references *references, size_t index,
                const struct token *anchor, str attributes);
/* For each token, before label_open() has it. */
void label_read(struct label_reader *reader, struct references *references, const struct token *token);
