/* The crawl.wacz of an earlier run. It may be the only copy of WARC files that the user has removed from
 * warc/. */
#pragma once

#include "output/output_dirs.h"

#define WACZ_INDEX_NAME "indexes/index.cdx" /* pywb looks for no other extension, whatever the format */

struct warc_file {
    const char *name, *path;
};

typedef VEC(struct warc_file) warc_file_list;

/* Lists the files in warc/, in `arena`. */
bool warc_files_list(const struct output_dirs *dirs, struct arena *arena, warc_file_list *files,
                     struct error *error);
/* Whether the package exists, has today's layout, and holds all these files. */
bool wacz_is_up_to_date(const struct output_dirs *dirs, const warc_file_list *files);
/* Unpacks the WARC files that only the package has into the scratch folder, and sorts them into the list. */
bool wacz_recover_files(const struct output_dirs *dirs, struct arena *arena, warc_file_list *files,
                        struct error *error);
