/* The segments and fields of an address, for those who read it. All text is percent-encoded. */
#pragma once

#include "url/url.h"

#define FIELD_EACH(name, value, url) \
    for (str rest_ = url_query(url), name, value; url_query_next(&rest_, &(name), &(value));)

/* Takes the next segment of a path, without its parameters. */
bool path_next_segment(str *path, str *segment);
bool part_has_digit(str text);
/* 2024/05, 2024-W07, 05-2024 or 20240503. */
bool part_holds_date(str text);
/* Seconds or milliseconds since 1970, from 2001 to 2033. */
bool part_is_timestamp(str text);
bool field_is_page_number(str name, str value);
/* Empty if it has none. */
str address_record_id(const struct url *url);
