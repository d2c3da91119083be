/* The table of routes, as `hallpass routes` and `hallpass preview` print it. */
#pragma once

#include "frontier/frontier.h"

/* Writes it to stdout: in columns, or as a line of JSON for each route. */
bool print_routes(struct frontier *frontier, bool as_json, struct error *error);
