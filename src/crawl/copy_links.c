#include "crawl/copy_links.h"

#include "base/log.h"
#include "crawl/seen_cache.h"
#include "extract/extract.h"
#include "extract/inlining.h"
#include "model/link_list.h"

/* Change it in a release that finds other links than the last. */
#define LINK_RULES_VERSION "2"

enum {
    MAX_COPY_SIZE = 2 * EXTRACT_SIZE_LIMIT /* rewriting makes a page grow */
};

static struct extract_input input_of(const struct entry *entry, str content)
{
    return (struct extract_input){.url = &entry->url,
                                  .content_type = entry->version.content_type,
                                  .body = content,
                                  .wants = EXTRACT_NO_URLS};
}

bool copy_holds_links(const struct entry *entry)
{
    struct extract_input input = input_of(entry, (str){0});
    return target_state_of(entry->state, PENDING_NONE, entry->version.formats) == TARGET_MIRRORED &&
           entry->version.size <= MAX_COPY_SIZE && entry->discovery.role != ROLE_SITEMAP &&
           document_is_rewritable(&(struct document){.kind = extract_kind(&input)});
}

static str without_images(str content, struct arena *arena)
{
    struct buf plain = {0};
    inlining_undo(&plain, content);
    return arena_take_buf(arena, &plain);
}

str copy_find_links(const struct entry *entry, str stored, struct arena *arena, struct document *document)
{
    struct extract_input input =
        input_of(entry, entry->version.needs_inlining ? without_images(stored, arena) : stored);
    *document = (struct document){0};
    if (input.body.len <= MAX_COPY_SIZE)
        extract(arena, &input, document);
    return input.body;
}

/* A file that is missing is fetched again anyway. */
static bool has_stale_links(struct output *output, const struct entry *entry)
{
    struct buf stored = {0};
    struct arena arena = {0};
    struct document document;
    bool is_read = output_read_file(output, entry, &stored, &(struct error){0});
    if (is_read)
        copy_find_links(entry, buf_str(&stored), &arena, &document);
    arena_release(&arena);
    buf_release(&stored);
    return is_read && document.links.count != link_list_count(entry->links);
}

static bool mark_if_stale(void *context, const struct entry *entry, struct error *error)
{
    struct crawl_state *state = context;
    if (entry->version.file_owner || !copy_holds_links(entry) || !has_stale_links(state->output, entry))
        return true;
    struct entry marked = *entry;
    marked.version.has_stale_links = true;
    return frontier_amend(state->frontier, &(const struct entry *){&marked}, 1, error);
}

bool copies_mark_stale_links(struct crawl_state *state, struct error *error)
{
    str version;
    if (!state_read_metadata(state, META_LINK_RULES, &version, error))
        return false;
    /* Other workers may have leased the entries. */
    if (str_eq(version, S(LINK_RULES_VERSION)) || state->run.is_joined)
        return true;
    if (state->run.number > 1 || state->run.is_resumed)
        log_info(
            "An earlier release made this copy, so its pages are checked once for links that it missed.");
    return frontier_scan(state->frontier, true, mark_if_stale, state, error) &&
           frontier_write_own_metadata(state->frontier, S(META_LINK_RULES), S(LINK_RULES_VERSION), error) &&
           frontier_commit(state->frontier, error);
}
