/* Why something failed. A function that can fail takes a `struct error *` last, and returns false or NULL. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#include "base/mem.h"

/* The values are the program's exit codes. */
enum fault {
    FAULT_NONE = 0,
    FAULT_INCOMPLETE = 1,
    FAULT_USAGE = 2,
    FAULT_LOGIN = 3,
    FAULT_LOCAL = 4,
    FAULT_SITE = 5, /* the site is not itself */
    FAULT_INTERRUPTED = 130,
    FAULT_TERMINATED = 143,
};

struct error {
    enum fault fault;
    char text[1000]; /* the cause, then the way out */
};

PRINTF_LIKE(3, 4) void error_format(struct error *error, enum fault fault, const char *format, ...);
PRINTF_LIKE(3, 0)
void error_vformat(struct error *error, enum fault fault, const char *format, va_list arguments);
PRINTF_LIKE(2, 3) void error_format_errno(struct error *error, const char *format, ...);
PRINTF_LIKE(2, 3) void error_format_prefix(struct error *error, const char *format, ...);

/* On the heap, for a job that seldom fails and is too numerous to carry an error. The caller frees it. */
NEVER_NULL struct error *error_copy(const struct error *error);

/* Each is false, for `return fail_with(...)`. */
#define fail_with(error, fault, ...) (error_format(error, fault, __VA_ARGS__), error_false())
/* A local fault: the text, then what errno says and what to do about it. */
#define fail_errno(error, ...) (error_format_errno(error, __VA_ARGS__), error_false())
/* Puts a location, such as "file:line", before the text that `error` already has. */
#define fail_at(error, ...) (error_format_prefix(error, __VA_ARGS__), error_false())

static inline bool error_false(void)
{
    return false;
}
