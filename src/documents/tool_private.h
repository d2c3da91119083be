/* Other people's converters, as confined child processes. */
#pragma once

#include "documents/draft_private.h"

enum tool {
    TOOL_PDFTOTEXT,
    TOOL_ANTIWORD,
    TOOL_XLS2CSV,
    TOOL_COUNT,
};

/* Returns whether it wants more. */
typedef bool tool_reader(void *context, str piece);

/*
 * Hands on what the tool makes of `body`, which is loaded. False if it failed; where that is no fault of the
 * file's, the draft has the problem.
 */
bool tool_stream(struct draft *draft, enum tool tool, const struct body *body, tool_reader *take,
                 void *context);
/* The same, appended to `out` until that is more than the draft has room for. */
bool tool_run(struct draft *draft, enum tool tool, const struct body *body, struct buf *out);
