/* Sitemaps (sitemaps.org): XML or a list of URLs, either of them plain or gzipped. */
#pragma once

#include "extract/source.h"

/* A damaged or overlong sitemap gives the links that come before the damage. */
void read_sitemap(struct source *source);
