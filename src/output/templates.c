#include "output/templates.h"

#include <endian.h>

#include "output/page_record.h"
#include "output/sorter.h"
#include "output/template_phrases.h"

enum {
    MAX_SAMPLE_PAGES = 100,
    MAX_SAMPLE_SIZE = 8 << 20,
    MAX_SAMPLED_PAGE_SIZE = 512 << 10,
    GROWTH_TO_RELEARN = 4,
    SORTING_MEMORY = 1 << 20,
    CACHE_SLOTS = 1024,
};

/* Big-endian, so that it sorts as bytes. The order of URLs' hashes owes nothing to that of fetching. */
struct candidate {
    uint64_t origin, url_hash, age;
    uint64_t position;
};

struct page_sample {
    uint64_t origin_hash, last_url_hash;
    str origin;
    VEC(struct page_tree) pages;
    size_t size;
    struct arena arena;
};

struct cached {
    uint64_t origin;
    struct template template;
};

struct templates {
    const struct output_dirs *dirs;
    const struct template_keeper *keeper;
    struct cached *cache[CACHE_SLOTS];
    struct buf stored;

    /* While learning. */
    struct sorter *candidates;
    uint64_t candidate_count;
    struct page_sample sample;
};

struct templates *templates_new(const struct output_dirs *dirs)
{
    struct templates *templates = mem_zeroed(1, sizeof *templates);
    templates->dirs = dirs;
    templates->keeper = &dirs->options.templates;
    return templates;
}

void templates_free(struct templates *templates)
{
    if (!templates)
        return;
    for (size_t i = 0; i < CACHE_SLOTS; i++)
        free(templates->cache[i]);
    buf_release(&templates->stored);
    free(templates);
}

/* Leaves its bytes in `stored`. */
static bool load(struct templates *templates, str origin, struct template *template, struct error *error)
{
    templates->stored.len = 0;
    bool ok = templates->keeper->load(templates->keeper->self, origin, &templates->stored, error);
    template_unpack(template, buf_str(&templates->stored));
    return ok;
}

const struct template *templates_get(struct templates *templates, str origin, struct error *error)
{
    uint64_t hash = hash64(origin, 0);
    struct cached **slot = &templates->cache[hash % CACHE_SLOTS];
    if (*slot && (*slot)->origin == hash)
        return &(*slot)->template;
    if (!*slot)
        *slot = mem_alloc(sizeof **slot);
    (*slot)->origin = hash;
    return load(templates, origin, &(*slot)->template, error) ? &(*slot)->template : NULL;
}

/* --- Learning. --- */

/* A new template changes the text of many pages, so it takes a site that has grown or was redesigned. */
static bool still_serves(const struct template *template, const struct page_sample *sample,
                         uint32_t extractor)
{
    size_t fitting = 0, count = sample->pages.count;
    VEC_EACH (page, &sample->pages)
        if (template_fits(template, page))
            fitting++;
    return template->extractor == extractor && count < GROWTH_TO_RELEARN * (size_t) template->pages &&
           2 * fitting * template->pages >= template->fitting * count &&
           !template_is_reworded(template, sample->pages.items, count);
}

static bool learn_from_sample(struct templates *templates, struct error *error)
{
    const struct page_sample *sample = &templates->sample;
    uint32_t extractor = templates->dirs->options.settings->extractor;
    struct template template;
    if (sample->pages.count < MIN_TEMPLATE_PAGES)
        return true;
    if (!load(templates, sample->origin, &template, error))
        return false;
    if (still_serves(&template, sample, extractor))
        return true;
    template_learn(&template, sample->pages.items, sample->pages.count);
    template.extractor = extractor;
    struct buf learned = {0};
    template_pack(&learned, &template);
    bool ok = templates->keeper->replace(templates->keeper->self, sample->origin, buf_str(&templates->stored),
                                         buf_str(&learned), error);
    buf_release(&learned);
    return ok;
}

static void release_sample(struct page_sample *sample)
{
    VEC_EACH (page, &sample->pages)
        VEC_RELEASE(&page->nodes);
    arena_release(&sample->arena);
    *sample = (struct page_sample){0};
}

static bool add_to_sample(struct page_sample *sample, const struct candidate *candidate,
                          struct text_store *store, struct error *error)
{
    bool is_superseded = sample->pages.count && candidate->url_hash == sample->last_url_hash;
    if (is_superseded || sample->pages.count == MAX_SAMPLE_PAGES || sample->size >= MAX_SAMPLE_SIZE)
        return true;
    str bytes;
    if (!text_store_read(store, candidate->position, &bytes, error))
        return false;
    struct page_record record = {0};
    page_record_unpack(arena_str(&sample->arena, bytes), &record);
    if (!record.has_text || !record.tree.nodes.count) { /* damaged since it was scanned */
        VEC_RELEASE(&record.tree.nodes);
        return true;
    }
    VEC_PUSH_IN(&sample->arena, &sample->pages, record.tree);
    sample->origin = record.origin;
    sample->origin_hash = candidate->origin;
    sample->last_url_hash = candidate->url_hash;
    sample->size += bytes.len;
    return true;
}

static bool learn_from_candidates(struct templates *templates, struct text_store *store, struct error *error)
{
    for (str item; sorter_next(templates->candidates, &item, error);) {
        if (!item.ptr)
            return learn_from_sample(templates, error);
        struct candidate candidate;
        memcpy(&candidate, item.ptr, sizeof candidate);
        if (candidate.origin != templates->sample.origin_hash) {
            if (!learn_from_sample(templates, error))
                return false;
            release_sample(&templates->sample);
        }
        if (!add_to_sample(&templates->sample, &candidate, store, error))
            return false;
    }
    return false;
}

static bool add_candidate(void *context, const struct text_start *start, struct error *error)
{
    struct templates *templates = context;
    str origin = page_record_origin(start->bytes);
    if (!origin.len || start->length > MAX_SAMPLED_PAGE_SIZE)
        return true;
    struct candidate candidate = {hash64(origin, 0), htobe64(start->url_hash),
                                  htobe64(~templates->candidate_count++), start->position};
    return sorter_add(templates->candidates, BYTES_OF(candidate), error);
}

bool templates_learn(struct templates *templates, struct text_store *store, struct error *error)
{
    struct arena arena = {0};
    templates->candidates =
        sorter_new(arena_printf(&arena, "%s/templates.sort", templates->dirs->scratch_dir), SORTING_MEMORY);
    bool ok = text_store_scan(store, add_candidate, templates, error) &&
              learn_from_candidates(templates, store, error);
    sorter_free(templates->candidates);
    release_sample(&templates->sample);
    arena_release(&arena);
    return ok;
}
