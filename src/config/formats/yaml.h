/* hallpass's own configuration file. */
#pragma once

#include "config/loader.h"

/* Sets the loader's values, and adds its `sites`. */
bool yaml_file_read(struct loader *loader, const struct written *file);
