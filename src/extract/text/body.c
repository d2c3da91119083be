#include "extract/text/body.h"

enum {
    MIN_SENTENCE = 60, /* bytes; a shorter block is as likely to be a label */
    MIN_TEASER = 25,   /* a link that stands alone, and is this long, is the headline of another article */
    MIN_ARTICLE = 300,
    MIN_BODY = 200,
    NAMED_AS_NO_TEXT = REGION_NAVIGATION | REGION_ACCESSORY | REGION_ASIDE | REGION_HIDDEN,
};

/* Of a node with its descendants, in bytes. */
struct weight {
    int64_t text;  /* in sentences, tables and code */
    int64_t noise; /* in links, labels and accessories */
};

struct finder {
    struct tree_builder *builder;
    const struct measures *measures;
    struct weight *weights;
};

static struct tree_node *node_at(const struct finder *finder, uint32_t index)
{
    return builder_node(finder->builder, index);
}

static bool is_set_aside(const struct finder *finder, uint32_t index)
{
    return node_at(finder, index)->flags & (NODE_FURNITURE | NODE_COMMENTS);
}

static bool is_mostly_links(const struct finder *finder, uint32_t index)
{
    return finder->measures[index].links > node_at(finder, index)->prose;
}

static bool is_accessory(const struct finder *finder, uint32_t index)
{
    const struct measures *measures = &finder->measures[index];
    return measures->regions & NAMED_AS_NO_TEXT || measures->tag == TAG_FIGCAPTION ||
           measures->tag == TAG_FORM || measures->tag == TAG_HEADER ||
           (measures->tag == TAG_FIGURE && !measures->has_data);
}

/* Of the text that is in none of the node's children. */
static struct weight own_weight(const struct finder *finder, uint32_t index)
{
    const struct tree_node *node = node_at(finder, index);
    int64_t prose = node->prose, links = finder->measures[index].links;
    CHILD_EACH (child, finder->builder, index) {
        prose -= node_at(finder, child)->prose;
        links -= finder->measures[child].links;
    }
    if (links > prose || node_is_heading(node))
        return (struct weight){.noise = links + prose / 2};
    if (prose + links >= MIN_SENTENCE || node->kind == NODE_DATA)
        return (struct weight){.text = prose + links};
    return node->kind == NODE_PARAGRAPH ? (struct weight){0} : (struct weight){.noise = prose + links};
}

/* With `heeds_names`, accessories count as noise, unless one wraps most of the page's text. */
static void weigh(const struct finder *finder, bool heeds_names)
{
    int64_t all = finder->weights[0].text;
    for (uint32_t i = (uint32_t)finder->builder->measures.count; i-- > 0;) {
        bool is_wrapper = 2 * finder->weights[i].text > all;
        struct weight weight = own_weight(finder, i);
        CHILD_EACH (child, finder->builder, i) {
            weight.text += finder->weights[child].text;
            weight.noise += finder->weights[child].noise;
        }
        if (is_set_aside(finder, i))
            weight = (struct weight){0};
        else if (heeds_names && !is_wrapper && is_accessory(finder, i))
            weight = (struct weight){.noise = (weight.text + weight.noise) / 4};
        finder->weights[i] = weight;
    }
}

static struct finder finder_of(struct tree_builder *builder)
{
    struct finder finder = {builder, builder->measures.items,
                            mem_zeroed(builder->measures.count, sizeof(struct weight))};
    weigh(&finder, false);
    return finder;
}

static int64_t score(const struct finder *finder, uint32_t index)
{
    int64_t text = finder->weights[index].text;
    return (finder->measures[index].regions & REGION_STORY ? 2 * text : text) - finder->weights[index].noise;
}

/* Of equal ones, the innermost. */
static uint32_t densest(const struct finder *finder)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < finder->builder->measures.count;) {
        if (node_at(finder, i)->kind == NODE_CONTAINER && score(finder, i) >= score(finder, best))
            best = i;
        i = finder->weights[i].text ? i + 1 : finder->measures[i].next;
    }
    return best;
}

/* --- Articles. --- */

/* A wrapper that adds little to one of its children adds only what stands around the article. */
static uint32_t narrow(const struct finder *finder, uint32_t body)
{
    int64_t enough = finder->weights[body].text * 85 / 100;
    for (uint32_t i = body + 1; i < finder->measures[body].next; i++)
        if (node_at(finder, i)->kind == NODE_CONTAINER && finder->weights[i].text >= enough)
            body = i;
    return body;
}

static bool interrupts_article(const struct finder *finder, uint32_t index)
{
    const struct tree_node *node = node_at(finder, index);
    if (finder->weights[index].text)
        return false;
    if (is_accessory(finder, index))
        return true;
    if (node->kind == NODE_PARAGRAPH || node_is_heading(node))
        return !node->prose && finder->measures[index].links >= MIN_TEASER;
    return is_mostly_links(finder, index);
}

static void trim_article(const struct finder *finder, uint32_t body)
{
    for (uint32_t i = body + 1; i < finder->measures[body].next;) {
        bool is_dropped = interrupts_article(finder, i);
        if (is_dropped)
            node_at(finder, i)->flags |= NODE_GUESSED_FURNITURE;
        i = is_dropped ? finder->measures[i].next : i + 1;
    }
}

/* Some pages put their article beside the element that they call main. */
static void drop_main_beside(const struct finder *finder, uint32_t body)
{
    for (uint32_t i = body; i; i = node_at(finder, i)->parent)
        if (node_at(finder, i)->flags & NODE_MAIN)
            return;
    VEC_EACH (node, &finder->builder->tree->nodes)
        node->flags &= ~(NODE_MAIN | NODE_SEQUEL);
}

bool flag_article_body(struct tree_builder *builder)
{
    struct finder finder = finder_of(builder);
    weigh(&finder, true);
    uint32_t body = narrow(&finder, densest(&finder));
    bool is_found = finder.weights[body].text >= MIN_ARTICLE;
    if (is_found) {
        node_at(&finder, body)->flags |= NODE_GUESSED_MAIN;
        drop_main_beside(&finder, body);
        trim_article(&finder, body);
    }
    free(finder.weights);
    return is_found;
}

/* --- Other pages. --- */

/* The nearest element around the densest text that has a title too. */
static uint32_t titled_body(const struct finder *finder)
{
    uint32_t body = densest(finder);
    if (finder->weights[body].text < MIN_BODY)
        return 0;
    while (body && finder->measures[0].has_title && !finder->measures[body].has_title)
        body = node_at(finder, body)->parent;
    return body;
}

static bool is_navigation(const struct finder *finder, uint32_t index, uint32_t body)
{
    const struct measures *measures = &finder->measures[index];
    if (!is_mostly_links(finder, index) || measures->has_title || finder->weights[index].text ||
        builder_holds(finder->builder, index, body))
        return false;
    if (measures->regions & REGION_NAVIGATION)
        return measures->links < finder->measures[0].links || node_at(finder, 0)->prose;
    /* A short reply has fewer words than the links around it. */
    return !builder_holds(finder->builder, body, index) && !measures->has_data &&
           !(index > body && measures->has_remark);
}

void flag_navigation(struct tree_builder *builder)
{
    struct finder finder = finder_of(builder);
    bool is_marked = tree_has(builder->tree, NODE_MAIN | NODE_GUESSED_MAIN);
    uint32_t body = is_marked ? 0 : titled_body(&finder);
    for (uint32_t i = 1; i < builder->measures.count;) {
        bool is_dropped = is_navigation(&finder, i, body);
        if (is_dropped)
            node_at(&finder, i)->flags |= NODE_GUESSED_FURNITURE;
        i = is_dropped || node_at(&finder, i)->kind != NODE_CONTAINER ? finder.measures[i].next : i + 1;
    }
    free(finder.weights);
}
