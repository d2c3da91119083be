/* The summary after a crawl: what was stored, skipped and failed, and where to open the copy. */
#pragma once

#include "crawl/summary.h"

void log_summary(const struct settings *settings, const struct summary *summary, bool is_complete);
