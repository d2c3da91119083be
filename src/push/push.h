/* Makes a search engine's index equal to the published pages.jsonl, or chunks.jsonl. */
#pragma once

#include "base/error.h"
#include "model/settings.h"

/* Call it after a complete run, while the folder is still locked. It blocks, and runs a loop of its own. */
bool push_run(const struct settings *settings, struct error *error);
