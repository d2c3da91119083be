/* Perl-style regular expressions, on PCRE2, with a bound on the work of one search. */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct regex;

enum regex_result {
    REGEX_NO_MATCH,
    REGEX_MATCH,
    REGEX_GAVE_UP, /* it hit the match limit */
};

/* A bad pattern is a usage fault that says where the mistake is. */
struct regex *regex_new(str pattern, struct error *error);
void regex_free(struct regex *regex);
const char *regex_pattern(const struct regex *regex);

/* Searches all of `subject`, byte by byte. Any thread may call it. */
enum regex_result regex_search(const struct regex *regex, str subject);
