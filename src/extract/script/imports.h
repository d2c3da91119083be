/* The modules that a script imports, its workers, and the files that it names beside itself. */
#pragma once

#include "extract/links.h"

/* `code` is a stretch of the body. */
void references_add_imports(struct references *references, str code);
void references_add_import_map(struct references *references, str json);
