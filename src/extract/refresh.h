/* A refresh, as a meta element or a header gives it: HTML, 4.2.5.3. */
#pragma once

#include "extract/source.h"

/* The part of the value that is the address; empty if it names none. */
str refresh_address(str value);
/* Adds the link of a Refresh header to a document that has been read. */
void add_refresh_header(struct source *source, str value);
