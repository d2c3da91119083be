/* Files in DIR that bear the name of an output, and that hallpass did not write. */
#pragma once

#include "base/error.h"
#include "model/settings.h"

/* Whether DIR has a file of this name, index.html or report.html, that is no page of ours. */
bool foreign_page_exists(const char *dir, const char *name);
/* Refuses a folder without a state in which a crawl would replace somebody's file. */
bool foreign_files_check(const struct output_settings *settings, struct error *error);
