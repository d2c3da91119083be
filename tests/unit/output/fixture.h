/* A crawl in miniature: it keeps the entries and the checkpoint, as the state would. */
#pragma once

#include <glob.h>
#include <unistd.h>

#include "base/file.h"
#include "model/media.h"
#include "output/output.h"
#include "support/testing.h"
#include "support/url_of.h"

struct fixture {
    struct output_settings settings;
    struct network_settings network;
    struct output *output;
    uint32_t run;
    struct buf checkpoint;
    struct entry entries[8]; /* by id, from 1 */
    struct error error;
};

static inline const char *path_in(const struct fixture *fixture, const char *name)
{
    return arena_printf(test_arena(), "%s/%s", fixture->settings.dir, name);
}

static inline size_t count_files(const struct fixture *fixture, const char *pattern)
{
    glob_t found = {0};
    glob(path_in(fixture, pattern), 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static inline size_t count_of(str text, const char *part)
{
    size_t count = 0;
    for (size_t at; (at = str_find(text, str_of(part))) != STR_NONE; text = str_skip(text, at + 1))
        count++;
    return count;
}

/* Starts the program again, with the last stored checkpoint. */
static inline void reopen(struct fixture *fixture)
{
    output_close(fixture->output);
    struct output_options options = {&fixture->settings, &fixture->network, .run = fixture->run,
                                     .checkpoint = buf_str(&fixture->checkpoint)};
    fixture->output = output_open(&options, &fixture->error);
    assert_non_null(fixture->output);
}

static inline void fixture_init(struct fixture *fixture, unsigned formats)
{
    *fixture = (struct fixture){{test_folder(), .formats = formats}, {.user_agent = "test"}, .run = 1};
    assert_true(file_make_folder(path_in(fixture, ".hallpass"), 0700, &fixture->error));
    reopen(fixture);
}

static inline void fixture_release(struct fixture *fixture)
{
    output_close(fixture->output);
    buf_release(&fixture->checkpoint);
}

static inline void next_run(struct fixture *fixture)
{
    fixture->run++;
    reopen(fixture);
}

/* Stores `response` as https://example.org/ID. An HTML page's text is its body. */
static inline struct pending_write *prepare_response(struct fixture *fixture, url_id id, const char *type,
                                                     struct response *response)
{
    struct entry *entry = &fixture->entries[id];
    struct stored_version previous = entry->version;
    str body = buf_str(&response->body.memory);
    *entry = (struct entry){id, url_of(arena_printf(test_arena(), "https://example.org/%d", (int)id)),
                            .state = STATE_STORED, .status = response->status};
    entry->version =
        (struct stored_version){fixture->settings.formats, media_suffix(&entry->url, str_of(type)),
                                response->body.size, .hash = hash128(body, 0), .content_type = str_of(type)};
    struct document document = {DOCUMENT_HTML, .text = {S("Title"), .markdown = body, .plain = body}};
    struct request request = {.url = entry->url};
    struct capture capture = {entry,
                              &previous,
                              entry->version.formats,
                              &request,
                              response,
                              &response->body,
                              .document = media_type_is_html(str_of(type)) ? &document : NULL};
    struct pending_write *pending = NULL;
    assert_true(output_prepare(fixture->output, &capture, &pending, &fixture->error));
    response_release(response);
    return pending;
}

static inline struct pending_write *prepare(struct fixture *fixture, url_id id, const char *type,
                                            const char *body)
{
    struct response response = {.status = 200, .status_line = S("HTTP/1.1 200 OK"), .time = 1700000000};
    VEC_PUSH_IN(&response.arena, &response.headers, (struct header){S("Content-Type"), str_of(type)});
    assert_true(body_append(&response.body, str_of(body), NULL, &fixture->error));
    return prepare_response(fixture, id, type, &response);
}

static inline void commit(struct fixture *fixture, struct pending_write *pending)
{
    fixture->checkpoint.len = 0;
    assert_true(output_commit(fixture->output, &pending, 1, &fixture->checkpoint, &fixture->error));
}

static inline void store(struct fixture *fixture, url_id id, const char *body)
{
    commit(fixture, prepare(fixture, id, "text/html", body));
}

/* As if killed between the output's commit and the state's. */
static inline void store_and_crash(struct fixture *fixture, url_id id, const char *body)
{
    struct entry before = fixture->entries[id];
    struct pending_write *pending = prepare(fixture, id, "text/html", body);
    struct buf lost_checkpoint = {0};
    assert_true(output_commit(fixture->output, &pending, 1, &lost_checkpoint, &fixture->error));
    buf_release(&lost_checkpoint);
    fixture->entries[id] = before;
    reopen(fixture);
}

static inline bool scan_entries(void *self, bool with_links, entry_visitor *visit, void *context,
                                struct error *error)
{
    (void)with_links;
    const struct fixture *fixture = self;
    for (size_t id = 1; id < COUNT_OF(fixture->entries); id++)
        if (fixture->entries[id].id && !visit(context, &fixture->entries[id], error))
            return false;
    return true;
}

static inline void finish_as(struct fixture *fixture, bool is_complete)
{
    struct catalog catalog = {fixture, .scan = scan_entries};
    struct progress_sample samples[] = {{0.5, 1, 100, 1}, {2, 3, 300, 2}};
    struct statistics stats = {0};
    struct run_info info = {&fixture->entries[1], 1,           samples, COUNT_OF(samples),
                            1700000000,           is_complete, &stats};
    assert_true(output_finish(fixture->output, &catalog, &info, &fixture->error));
    statistics_release(&stats);
}

static inline void finish(struct fixture *fixture)
{
    finish_as(fixture, true);
}
