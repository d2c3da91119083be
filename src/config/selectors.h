/* --content and --drop. */
#pragma once

#include "config/loader.h"

/* After the output's settings are filled in. */
bool selectors_complete(struct loader *loader);
