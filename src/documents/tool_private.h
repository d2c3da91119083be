/* Other people's converters, as confined child processes. */
#pragma once

#include "documents/draft_private.h"

enum tool {
    TOOL_PDFTOTEXT,
    TOOL_ANTIWORD,
    TOOL_XLS2CSV,
    TOOL_COUNT,
};

/*
 * Appends what the tool makes of `body`, which is loaded, to `out`, as far as the draft has room. False if it
 * failed; where that is no fault of the file's, the draft has the problem.
 */
bool tool_run(struct draft *draft, enum tool tool, const struct body *body, struct buf *out);
