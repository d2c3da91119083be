/* Tells an address or a field that chooses a page from one that hands the site a value to keep. */
#pragma once

#include "base/str.h"

/* Whether what is chosen under this name is a page, a date or a folder. */
bool name_is_place(str name);
bool name_is_setting(str name);
/* Whether the address, as a script spells it, does more than name a page or a record. */
bool address_passes_value(str address);
bool text_has_digit(str text);
/* A document or a static page, without a query. */
bool address_names_file(str address);
/* A file of any known type, without a query. */
bool address_is_static_file(str address);
