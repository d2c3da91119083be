/* What every unit test includes: cmocka, and a few helpers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/arena.h"
#include "base/str.h"

#define assert_str_equal(actual, expected) assert_string_equal(test_cstr(actual), expected)

/* Memory that lasts until the test program ends. */
struct arena *test_arena(void);
const char *test_cstr(str text);

/* A new empty folder, removed when the test program ends. */
const char *test_folder(void);
/* Writes `content` to `name` in `folder`, and returns the file's path. */
const char *test_write(const char *folder, const char *name, str content);
str test_read(const char *path);

/* The path of public test data. Fails the test if it is missing, but skips it where there is no ../shared. */
const char *test_conformance_path(const char *name);
