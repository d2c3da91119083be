/* A new crawl for each test, on either back end, and short ways to call it. */
#pragma once

#include "base/codec.h"
#include "frontier/frontier.h"
#include "support/testing.h"

/* `call` may use `error`. */
#define assert_works(call) \
    do { \
        struct error error = {0}; \
        if (!(call)) \
            fail_msg("%s", error.text); \
    } while (0)

#define ON_SQLITE(test) \
    { \
        .name = #test " on SQLite", .test_func = (test), .setup_func = set_up_sqlite, \
        .teardown_func = tear_down \
    }
#define ON_POSTGRES(test) \
    { \
        .name = #test " on PostgreSQL", .test_func = (test), .setup_func = set_up_postgres, \
        .teardown_func = tear_down \
    }

struct fixture {
    struct state_settings settings;
    const char *folder;
    struct frontier *writer;
};

struct leases {
    struct entry items[16];
    size_t count;
};

static inline int set_up_sqlite(void **state)
{
    struct fixture *fixture = ARENA_NEW(test_arena(), struct fixture);
    fixture->folder = test_folder();
    *state = fixture;
    return 0;
}

static inline int set_up_postgres(void **state)
{
    set_up_sqlite(state);
    struct fixture *fixture = *state;
    const char *database = getenv("HALLPASS_TEST_DATABASE");
    unsigned number = 0;
    random_bytes(&number, sizeof number);
    fixture->settings.job = arena_printf(test_arena(), "Test \"%u\"", number);
    fixture->settings.database = database ? secret_new(str_of(database)) : NULL;
    return 0;
}

static inline int tear_down(void **state)
{
    struct fixture *fixture = *state;
    frontier_close(fixture->writer);
    return 0;
}

static inline struct fixture *usable(void **state)
{
    struct fixture *fixture = *state;
    if (fixture->settings.job && !fixture->settings.database)
        skip();
    return fixture;
}

static inline struct frontier *open_in(void **state, const char *folder, enum frontier_access access)
{
    struct frontier *frontier = NULL;
    assert_works(frontier = frontier_open(&usable(state)->settings, folder, access, &error));
    return frontier;
}

static inline struct frontier *open_reader(void **state)
{
    return open_in(state, usable(state)->folder, FRONTIER_READ);
}

static inline struct frontier *reopen(void **state)
{
    struct fixture *fixture = usable(state);
    frontier_close(fixture->writer);
    fixture->writer = NULL;
    fixture->writer = open_in(state, fixture->folder, FRONTIER_WRITE);
    return fixture->writer;
}

static inline struct run begin(struct frontier *frontier)
{
    struct run run = {0};
    assert_works(frontier_begin_run(frontier, &run, &error) && frontier_commit(frontier, &error));
    return run;
}

static inline struct frontier *open_writer(void **state)
{
    struct frontier *frontier = reopen(state);
    begin(frontier);
    return frontier;
}

static inline struct add_request addition_of(const char *href, enum state state, uint32_t depth,
                                             enum role role)
{
    struct add_request addition = {.discovery = {.root = 1, .depth = depth, .role = (uint8_t)role},
                                   .state = state};
    assert_true(url_from_href(str_of(href), &addition.url));
    return addition;
}

static inline struct add_request add(struct frontier *frontier, const char *href, enum state state,
                                     uint32_t depth, enum role role)
{
    struct add_request addition = addition_of(href, state, depth, role);
    assert_works(frontier_add(frontier, (struct add_request *[]){&addition}, 1, &error));
    return addition;
}

/* ORIGIN/0, ORIGIN/1 and so on, at depth 2. */
static inline void add_pages(struct frontier *frontier, const char *origin, size_t count)
{
    struct add_request **additions = arena_zeroed(test_arena(), count, sizeof *additions);
    for (size_t i = 0; i < count; i++) {
        additions[i] = ARENA_NEW(test_arena(), struct add_request);
        *additions[i] =
            addition_of(arena_printf(test_arena(), "%s/%zu", origin, i), STATE_QUEUED, 2, ROLE_PAGE);
    }
    assert_works(frontier_add(frontier, additions, count, &error));
}

static inline void keep_lease(void *context, size_t request_index, const struct entry *entry)
{
    struct leases *leases = context;
    assert_true(request_index == 0 && leases->count < COUNT_OF(leases->items));
    struct entry *kept = &leases->items[leases->count++];
    *kept = *entry;
    kept->url = url_copy(test_arena(), &entry->url);
    str *texts[] = {&kept->reason.text, &kept->links, &kept->version.content_type, &kept->version.etag,
                    &kept->version.last_modified};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i]->ptr)
            *texts[i] = arena_str(test_arena(), *texts[i]);
}

static inline struct leases lease(struct frontier *frontier, const char *origin, size_t max_count)
{
    struct leases leases = {0};
    struct lease_request lease_request = {
        .origin = str_of(origin), .max_count = max_count, .max_priority = PRIORITY_VIEW};
    assert_works(frontier_lease(frontier, &lease_request, 1, keep_lease, &leases, &error));
    assert_int_equal(lease_request.leased, leases.count);
    return leases;
}

static inline struct entry stored(struct entry entry)
{
    entry.state = STATE_STORED;
    entry.change = CHANGE_NEW;
    entry.status = 200;
    entry.links = S("links");
    entry.version = (struct stored_version){.formats = FORMAT_MIRROR,
                                            .suffix = 3,
                                            .size = 5000000000,
                                            .fetched_at = 1800000000,
                                            .hash = {UINT64_MAX, 2},
                                            .text_hash = UINT64_MAX,
                                            .content_type = S("text/html"),
                                            .etag = S("\"1\""),
                                            .last_modified = S("today"),
                                            .is_anonymous = true};
    return entry;
}

/* Commits too. */
static inline void complete(struct frontier *frontier, const struct entry *entry)
{
    assert_works(frontier_complete(frontier, &entry, 1, &error) && frontier_commit(frontier, &error));
}

static inline void store_pages(struct frontier *frontier, const char *origin, size_t count)
{
    add_pages(frontier, origin, count);
    struct leases leases = lease(frontier, origin, count);
    for (size_t i = 0; i < leases.count; i++) {
        struct entry done = stored(leases.items[i]);
        complete(frontier, &done);
    }
}

static inline struct entry get(struct frontier *frontier, url_id id)
{
    struct entry entry = {0};
    assert_works(frontier_get(frontier, &id, 1, test_arena(), &entry, &error));
    return entry;
}

static inline struct tally tally(struct frontier *frontier)
{
    struct tally counts = {0};
    assert_works(frontier_tally(frontier, &counts, &error));
    return counts;
}

static inline const char *metadata(struct frontier *frontier, const char *name)
{
    struct buf value = {0};
    assert_works(frontier_read_metadata(frontier, str_of(name), &value, &error));
    const char *text = test_cstr(buf_str(&value));
    buf_release(&value);
    return text;
}
