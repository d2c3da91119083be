/* --push and its key. */
#pragma once

#include "config/loader.h"

bool push_target_complete(struct loader *loader);
