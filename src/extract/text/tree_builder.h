/* Builds a page's tree while its Markdown is written, and measures each node for those who choose among them.
 */
#pragma once

#include "extract/source.h"
#include "extract/text/regions.h"
#include "extract/text/writer.h"

enum {
    SIBLING_SLOTS = 256
};

/* Sizes are bytes of text, and include the descendants'. */
struct measures {
    uint32_t plain_start, plain_end;
    uint32_t next;     /* the first node after its descendants */
    uint32_t links;    /* the text of links and buttons */
    uint32_t controls; /* how many of those it has */
    uint16_t regions;  /* enum region */
    uint8_t tag;
    bool has_title;  /* an <h1> */
    bool has_data;   /* a NODE_DATA */
    bool has_remark; /* a block of text without links, that is no heading */
};

/* Zeroed but for the pointers, it is ready for builder_begin(). */
struct tree_builder {
    struct source *source;
    struct writer *writer;
    struct page_tree *tree;
    VEC(struct measures) measures;
    uint32_t open; /* the innermost open node */
    str anchor;    /* the last one since any text, undecoded */
    struct sibling_count {
        uint32_t path, parent, count;
    } siblings[SIBLING_SLOTS];
};

void builder_begin(struct tree_builder *builder);
/* Both come after the element's gap. Returns false if the page has too many nodes, and this got none. */
bool builder_open(struct tree_builder *builder, const struct token *tag, unsigned regions);
/* `is_reshaped`: the Markdown inside it has moved, so the nodes inside it are dropped. */
void builder_close(struct tree_builder *builder, bool is_reshaped);
/* For every start tag. A heading takes the id that is nearest to its first word. */
void builder_note_tag(struct tree_builder *builder, const struct token *tag);
void builder_count_text(struct tree_builder *builder, size_t bytes, bool is_link);
/* Closes the root. */
void builder_end(struct tree_builder *builder);

static inline struct tree_node *builder_node(const struct tree_builder *builder, size_t index)
{
    return &builder->tree->nodes.items[index];
}

/* `child` is each child of `parent` in turn. */
#define CHILD_EACH(child, builder, parent) \
    for (uint32_t(child) = (parent) + 1; (child) < (builder)->measures.items[parent].next; \
         (child) = (builder)->measures.items[child].next)

static inline bool builder_holds(const struct tree_builder *builder, uint32_t outer, uint32_t inner)
{
    return outer <= inner && inner < builder->measures.items[outer].next;
}
