/* FTP folders and gopher menus. */
#pragma once

#include "extract/source.h"

/* One line of a listing. Its views last until the next line is read. */
struct listing_entry {
    str label;     /* bytes as listed */
    str reference; /* relative to the listing's URL; empty for a line that only informs */
};

/* These are false for a line that shows nothing. They spell the reference in `scratch`, which is empty. */
bool ftp_read_entry(str line, struct buf *scratch, struct listing_entry *entry);
bool gopher_read_entry(str line, struct buf *scratch, struct listing_entry *entry);

/* The item type of a gopher URL (RFC 4266). */
char gopher_item_type(const struct url *url);

void read_listing(struct source *source);
