/* Webmirror's retrieval definition files. */
#pragma once

#include "config/loader.h"

bool webmirror_read(struct loader *loader, const struct written *file);
