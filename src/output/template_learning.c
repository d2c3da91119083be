/*
 * Each page votes on its elements' paths. Its core is the element with its title and most of its own text,
 * and what stands beside that is template, unless it states facts of its own.
 */
#include "output/phrases.h"
#include "output/template_phrases.h"

enum {
    MIN_VOTES = 3,
    PROSE_MARGIN = 200,
    MAX_CLOCKS = 3, /* more numbers in one element are a record's figures */
};

enum place {
    PLACE_CONTENT,
    PLACE_SPINE,  /* the core, or an element around it */
    PLACE_BESIDE, /* a sibling of one of those */
    PLACE_NEAR,   /* at an edge of the core, or inside an element beside it */
};

struct path_votes {
    uint32_t path; /* first, as the key */
    uint32_t pages, votes, on_spine, after_title;
    uint32_t max_prose;
    bool has_title;
};

struct learner {
    VEC(struct path_votes) tallies; /* sorted; of the paths that enough pages have */
    struct phrase_index *phrases;
    size_t pages;
};

/* A page while it votes. The arrays have an item for each node. */
struct ballot {
    const struct tree_node *nodes;
    size_t count;
    struct phrase_counts *counts;
    uint8_t *places;
    size_t title, core; /* nodes, or 0 */
};

/* --- Paths. --- */

static struct path_votes *tally_of(const struct learner *learner, uint32_t path)
{
    return bsearch(&path, learner->tallies.items, learner->tallies.count, sizeof(struct path_votes),
                   template_compare_keys);
}

static void count_paths(struct learner *learner, const struct page_tree *pages, size_t count)
{
    VEC(uint32_t) paths = {0};
    for (size_t i = 0; i < count; i++)
        VEC_EACH (node, &pages[i].nodes)
            VEC_PUSH(&paths, node->path);
    if (paths.count)
        qsort(paths.items, paths.count, sizeof *paths.items, template_compare_keys);
    for (size_t start = 0, end = 0; start < paths.count; start = end) {
        while (end < paths.count && paths.items[end] == paths.items[start])
            end++;
        if (end - start >= MIN_VOTES)
            VEC_PUSH(&learner->tallies,
                     (struct path_votes){paths.items[start], .pages = (uint32_t)(end - start)});
    }
    VEC_RELEASE(&paths);
}

/* --- One page. --- */

static bool holds(const struct tree_node *outer, const struct tree_node *inner)
{
    return outer->start <= inner->start && inner->end <= outer->end;
}

/* The first of the highest headings that say something of this page. */
static size_t find_title(const struct ballot *ballot)
{
    size_t title = 0;
    for (size_t i = 1; i < ballot->count; i++) {
        const struct tree_node *node = &ballot->nodes[i];
        bool is_telling = ballot->counts[i].rare || ballot->counts[i].varying;
        if (node_is_heading(node) && is_telling && (!title || node->kind < ballot->nodes[title].kind))
            title = i;
    }
    return title;
}

static bool continues_spine(const struct ballot *ballot, size_t index)
{
    const struct tree_node *node = &ballot->nodes[index];
    uint32_t own = ballot->counts[index].own_size, around = ballot->counts[node->parent].own_size;
    if (node->kind != NODE_CONTAINER && node->kind != NODE_DATA)
        return false;
    if (node->flags & NODE_MAIN)
        return true;
    /* Where a page has next to no text of its own, a clock could outweigh it. */
    if (ballot->title)
        return holds(node, &ballot->nodes[ballot->title]) &&
               (3 * own >= around || around - own < PROSE_MARGIN / 4);
    return node->kind == NODE_CONTAINER && 2 * own > around;
}

static size_t find_core(struct ballot *ballot)
{
    size_t core = 0;
    ballot->places[0] = PLACE_SPINE;
    for (size_t i = 1; i < ballot->count && !(ballot->nodes[core].flags & NODE_MAIN); i++) {
        if (ballot->nodes[i].parent == core && continues_spine(ballot, i)) {
            ballot->places[i] = PLACE_SPINE;
            core = i;
        }
    }
    return core;
}

static void place_nodes(struct ballot *ballot)
{
    size_t core = ballot->core = find_core(ballot);
    for (size_t i = 1; i < ballot->count; i++) {
        const struct tree_node *node = &ballot->nodes[i];
        enum place outer = ballot->places[node->parent];
        if (ballot->places[i] == PLACE_SPINE || outer == PLACE_CONTENT)
            continue;
        if (outer == PLACE_SPINE && node->parent != core)
            ballot->places[i] = PLACE_BESIDE;
        else if (outer != PLACE_NEAR && !node_is_heading(node))
            ballot->places[i] = PLACE_NEAR;
    }
}

/* Records often agree in their fields, and in the text right under their titles. */
static bool is_part_of_record(const struct ballot *ballot, size_t index)
{
    const struct tree_node *node = &ballot->nodes[index], *title = &ballot->nodes[ballot->title];
    if (ballot->counts[index].links || !ballot->title)
        return false;
    for (size_t i = index; i < ballot->count && ballot->nodes[i].start < node->end; i++)
        if (ballot->nodes[i].kind == NODE_DATA)
            return true;
    return !ballot->counts[index].numbers && node->start >= title->end &&
           node->start - title->end <= S("\n\n").len;
}

/* A bar of links may name the neighbouring pages, but a record's fields have more values than controls. */
static bool looks_like_template(const struct ballot *ballot, size_t index)
{
    const struct phrase_counts *counts = &ballot->counts[index];
    if ((ballot->title && holds(&ballot->nodes[index], &ballot->nodes[ballot->title])) ||
        2 * counts->varying > counts->constant_links + 1 ||
        counts->numbers > MAX_CLOCKS + counts->constant_links)
        return false;
    /* A page may be a list of links, some of which other such pages have too. */
    if (2 * counts->size > ballot->counts[0].size && 10 * counts->constant_links < 9 * counts->links)
        return false;
    if (ballot->places[index] == PLACE_BESIDE)
        return !is_part_of_record(ballot, index);
    return ballot->places[index] == PLACE_NEAR && counts->constant_links &&
           2 * counts->constant_links >= counts->links &&
           2 * ballot->nodes[index].prose <= counts->size + PROSE_MARGIN / 4;
}

static bool is_common(const struct learner *learner, uint32_t pages)
{
    return 5 * (size_t)pages >= learner->pages;
}

/* A few pages may list the same things, within their core or as most of their text. */
static bool is_shared_content(const struct learner *learner, const struct ballot *ballot, size_t index,
                              const struct path_votes *tally)
{
    return !is_common(learner, tally->pages) &&
           (ballot->places[index] == PLACE_NEAR || 2 * ballot->counts[index].size > ballot->counts[0].size);
}

/* An application has those in the midst of its content. */
static bool is_constant_control(const struct ballot *ballot, size_t index)
{
    const struct phrase_counts *counts = &ballot->counts[index];
    return ballot->nodes[index].flags & NODE_CONTROLS && !counts->varying && !counts->rare;
}

static void cast_votes(const struct learner *learner, const struct ballot *ballot)
{
    for (size_t i = 1; i < ballot->count; i++) {
        struct path_votes *tally = tally_of(learner, ballot->nodes[i].path);
        if (tally && ballot->places[i] == PLACE_SPINE)
            tally->on_spine++;
        if (tally && i > (ballot->title ? ballot->title : ballot->core))
            tally->after_title++;
        if (tally && (is_constant_control(ballot, i) ||
                      (looks_like_template(ballot, i) && !is_shared_content(learner, ballot, i, tally)))) {
            tally->votes++;
            tally->max_prose = MAX(tally->max_prose, ballot->nodes[i].prose);
        }
        if (ballot->nodes[i].kind != NODE_H1 || i == ballot->title)
            continue;
        for (size_t outer = i; outer; outer = ballot->nodes[outer].parent)
            if ((tally = tally_of(learner, ballot->nodes[outer].path)))
                tally->has_title = true;
    }
}

static void vote(const struct learner *learner, const struct page_tree *page, size_t number)
{
    struct arena arena = {0};
    size_t count = page->nodes.count;
    struct ballot ballot = {page->nodes.items, count, arena_zeroed(&arena, count, sizeof *ballot.counts),
                            .places = arena_zeroed(&arena, count, 1)};
    uint32_t *peers = arena_zeroed(&arena, count, sizeof *peers);
    for (size_t i = 0; i < count; i++) {
        const struct path_votes *tally = tally_of(learner, ballot.nodes[i].path);
        peers[i] = tally ? tally->pages : peers[ballot.nodes[i].parent];
    }
    phrase_index_count(learner->phrases, number, peers, ballot.counts);
    ballot.title = find_title(&ballot);
    place_nodes(&ballot);
    cast_votes(learner, &ballot);
    arena_release(&arena);
}

/* --- The result. --- */

static int compare_votes(const void *a, const void *b)
{
    const struct path_votes *first = a, *second = b;
    return first->votes == second->votes  ? template_compare_keys(a, b)
           : first->votes > second->votes ? -1
                                          : 1;
}

static void elect(struct learner *learner, struct template *template)
{
    qsort(learner->tallies.items, learner->tallies.count, sizeof(struct path_votes), compare_votes);
    VEC_EACH (tally, &learner->tallies) {
        bool is_elected = tally->votes >= MIN_VOTES && 3 * tally->votes >= 2 * tally->pages &&
                          10 * tally->on_spine <= tally->pages;
        if (is_elected && template->count < MAX_TEMPLATE_PATHS)
            template->paths[template->count++] = (struct template_path){
                .path = tally->path,
                .max_prose = 2 * tally->max_prose + PROSE_MARGIN,
                .is_common = is_common(learner, tally->votes),
                .has_title = tally->has_title,
                .follows_title = 2 * tally->after_title > tally->pages,
            };
    }
    qsort(template->paths, template->count, sizeof *template->paths, template_compare_keys);
}

void template_learn(struct template *template, const struct page_tree *pages, size_t count)
{
    struct learner learner = {.pages = count};
    *template = (struct template){.pages = (uint32_t)count};
    count_paths(&learner, pages, count);
    if (!learner.tallies.count)
        return;
    learner.phrases = phrase_index_new(pages, count);
    for (size_t i = 0; i < count; i++)
        vote(&learner, &pages[i], i);
    elect(&learner, template);
    template_learn_phrases(template, pages, count);
    for (size_t i = 0; i < count; i++)
        if (template_fits(template, &pages[i]))
            template->fitting++;
    phrase_index_free(learner.phrases);
    VEC_RELEASE(&learner.tallies);
}
