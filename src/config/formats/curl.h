/* A browser's "Copy as cURL" text, for bash or for Windows' cmd. It is parsed, never run. */
#pragma once

#include "config/loader.h"

/*
 * If `values` name such a file, adds its headers and cookies to them. The top level's also gives the user
 * agent, and the start URL if there is none.
 */
bool curl_read(struct loader *loader, struct values *values);
