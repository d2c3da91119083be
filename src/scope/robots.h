/* robots.txt, by RFC 9309. */
#pragma once

#include "url/url.h"

enum {
    ROBOTS_SIZE_LIMIT = 512 << 10 /* lines that end past it are ignored; the RFC asks for 500 KiB */
};

struct robots;

/* Keeps the rules for the product token `agent`. Empty text allows everything. */
struct robots *robots_new(str text, str agent);
void robots_free(struct robots *robots);

bool robots_allow(const struct robots *robots, const struct url *url);
/* In seconds; 0 if there is none. */
double robots_crawl_delay(const struct robots *robots);
/* The text of each Sitemap line in turn; empty after the last. */
str robots_sitemap(const struct robots *robots, size_t index);
