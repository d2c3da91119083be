/* A list of URLs: one a line, a Nutch seed list, or a table that a spreadsheet saved. */
#pragma once

#include "config/source.h"

struct url_list {
    struct source source;
    char separator; /* of a table's cells, besides the tab; 0 if it is no table */
    char suspect;   /* it stands in every URL, and so may be a separator */
    bool has_addresses, is_past_header;
};

struct url_list url_list_of(struct source source);
/* Sets `url` to the next one, or empties it after the last. False if a line cannot be read for sure. */
bool url_list_next(struct loader *loader, struct url_list *list, str *url, struct source_location *location);
