/* The file extensions whose type is known. */
#pragma once

#include "base/str.h"

enum extension_kind {
    KIND_OTHER,
    KIND_ACTIVE,   /* a browser runs the scripts in it */
    KIND_PAPER,    /* PDF and office files */
    KIND_DOWNLOAD, /* archives and tables */
};

struct extension {
    char name[sizeof(uint64_t)];
    enum extension_kind kind;
    const char *type;
};

/* In any case, and without its dot. NULL if it is not known. */
const struct extension *extension_find(str name);
