/* For the tests of `url` and of the modules above it. */
#pragma once

#include "support/testing.h"
#include "url/url.h"

/* Fails the running test unless `text` is an absolute URL. It lasts until the test program ends. */
static inline struct url url_of(const char *text)
{
    struct url url;
    assert_int_equal(url_parse(test_arena(), str_of(text), NULL, &url, NULL), URL_OK);
    return url;
}
