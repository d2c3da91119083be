/* Which WARC files the last package held. A page that is unchanged is not archived again, so all must be
 * there. */
#pragma once

#include "output/output_dirs.h"

/* Sets `*has_lost` if one of them is in neither warc/ nor crawl.wacz, or if there is no file at all. */
bool warc_inventory_check(const struct output_dirs *dirs, bool *has_lost, struct error *error);
bool warc_inventory_save(const struct output_dirs *dirs, struct error *error);
