/* crawl.wacz is packed from warc/, so it must not be packed anew while files are missing there. */
#pragma once

#include "output/output_dirs.h"

/*
 * Takes the files that warc/ lacks out of crawl.wacz. Sets `*has_lost` if some that the last package had are
 * in neither, or if there is no file at all.
 */
bool warc_restore(const struct output_dirs *dirs, bool *has_lost, struct error *error);
/* Notes which files warc/ has, for warc_restore() to expect. */
bool warc_note_files(const struct output_dirs *dirs, struct error *error);
