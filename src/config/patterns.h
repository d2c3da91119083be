/* Each dialect of pattern, as a regex that the configuration owns. NULL is a fault that names no location. */
#pragma once

#include "config/loader.h"

/* Perl's and Java's syntax, where PCRE2 would refuse it: `[\w-.]` and `\p{Alpha}`. */
const struct regex *pattern_from_perl(struct loader *loader, str text);

/* What a Webmirror pattern is for. All are open at their right end. */
enum glob_use {
    GLOB_SCOPE,
    GLOB_AUTH, /* a star in the host stays there, and the host must match whole */
    GLOB_REALM,
};

const struct regex *pattern_from_glob(struct loader *loader, str text, enum glob_use use);
/* A Perl pattern that matches from the start of a URL, and cannot end inside its host or port. */
const struct regex *pattern_from_perl_for_auth(struct loader *loader, str text);
