/* URLs for the tests of this module. */
#pragma once

#include "support/testing.h"
#include "url/url.h"

/* `reference` is resolved against http://site.test/. */
static inline struct url *url_at(const char *reference)
{
    struct url base, *url = ARENA_NEW(test_arena(), struct url);
    assert_int_equal(url_parse(test_arena(), S("http://site.test/"), NULL, &base, NULL), URL_OK);
    assert_int_equal(url_parse(test_arena(), str_of(reference), &base, url, NULL), URL_OK);
    return url;
}
