/* Input: a path on the first line, then a robots.txt. */
#include "scope/robots.h"

#include <math.h>

#include "support/fuzz.h"

static bool allows(str text, const struct url *url)
{
    struct robots *robots = robots_new(text, S("hallpass"));
    double delay = robots_crawl_delay(robots);
    REQUIRE(isfinite(delay) && delay >= 0);
    for (size_t i = 0; robots_sitemap(robots, i).len; i++)
        REQUIRE(str_find(text, robots_sitemap(robots, i)) != STR_NONE);
    bool allowed = robots_allow(robots, url);
    robots_free(robots);
    return allowed;
}

static str followed_by(struct arena *arena, str text, str more)
{
    struct buf joined = {0};
    buf_add(&joined, text);
    buf_add(&joined, more);
    return fuzz_keep(arena, &joined);
}

void fuzz(struct arena *arena, str input)
{
    struct url site = fuzz_url(arena, S("https://wiki.example.org/")), url;
    if (url_parse(arena, str_next(&input, '\n'), &site, &url, NULL) != URL_OK)
        return;
    bool allowed = allows(input, &url);
    /* One more Allow forbids nothing, and one more Disallow permits nothing. */
    str rule = allowed ? S("\nAllow: /*a") : S("\nDisallow: /*a");
    REQUIRE(allows(followed_by(arena, input, rule), &url) == allowed);
}
