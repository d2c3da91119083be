/* Harvest-NG's configuration: each root node's URLs, with its chain of prefilters. */
#pragma once

#include "config/loader.h"

bool harvest_read(struct loader *loader, const struct written *file);
