/* Loads configurations from words and files in a folder of the test's own. */
#pragma once

#include <unistd.h>

#include "config/config.h"
#include "support/testing.h"
#include "support/url_of.h"

#define WORDS(...) ((const char *[]){"hallpass", __VA_ARGS__, NULL})
#define LOAD(...) load(WORDS(__VA_ARGS__))
#define assert_refused(expected, ...) assert_holds(refusal(WORDS(__VA_ARGS__)), expected)
#define assert_secret_equal(secret, expected) assert_str_equal(secret_reveal(secret), expected)
#define LOADING_TEST(name) cmocka_unit_test_setup_teardown(name, enter_empty_folder, forget_config)

static struct config *loaded;
static char *loaded_argv[32];

static inline int forget_config(void **state)
{
    (void)state;
    config_free(loaded);
    loaded = NULL;
    return 0;
}

static inline int enter_empty_folder(void **state)
{
    (void)state;
    const char *folder = test_folder();
    return clearenv() || setenv("HOME", folder, true) || setenv("PATH", "/usr/bin:/bin", true) ||
           chdir(folder);
}

static inline void write_file(const char *name, const char *text)
{
    test_write(".", name, str_of(text));
}

static inline struct config *try_to_load(const char **words, struct error *error)
{
    int count = 0;
    for (; words[count]; count++)
        loaded_argv[count] = arena_cstr(test_arena(), str_of(words[count]));
    forget_config(NULL);
    return loaded = config_new(count, loaded_argv, error);
}

/* The result lasts until the next load. */
static inline const struct settings *load(const char **words)
{
    struct error error = {0};
    if (!try_to_load(words, &error)) {
        fail_msg("%s", error.text);
        abort();
    }
    return &loaded->settings;
}

static inline const char *refusal(const char **words)
{
    struct error error = {0};
    assert_null(try_to_load(words, &error));
    assert_int_equal(error.fault, FAULT_USAGE);
    return test_cstr(str_of(error.text));
}

static inline void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in: %s", part, text);
}

static inline const struct identity *identity_at(const char *text)
{
    struct url url = url_of(text);
    VEC_EACH (identity, &loaded->settings.auth.identities)
        if (identity_covers(*identity, &url))
            return *identity;
    return NULL;
}

/* Of the first start URL's chain; NULL if it has none of that name. */
static inline const struct filter *filter_named(const char *name)
{
    const struct scope_settings *scope = &loaded->settings.scope;
    VEC_EACH (filter, &scope->chains.items[scope->roots.items[0].chain].filters)
        if (strcmp(filter->name, name) == 0)
            return filter;
    return NULL;
}

static inline bool matches(const struct regex *regex, const char *text)
{
    return regex_search(regex, str_of(text)) == REGEX_MATCH;
}
