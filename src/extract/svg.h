/* The links of an SVG file, which are read as a page's. */
#pragma once

#include "extract/source.h"

void read_svg(struct source *source, unsigned wants);
