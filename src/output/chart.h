/* The report's chart: pages over time, and the logins among them. */
#pragma once

#include "output/output.h"

/* Appends an <svg> element of bounded size. There must be at least one sample. */
void chart_add(struct buf *out, const struct progress_sample *samples, size_t count);
