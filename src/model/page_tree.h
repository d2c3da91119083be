/*
 * All the text of an HTML page, with the tree of its block elements. The content is cut from it last, when
 * the site's template is known. See docs/internals/text.md.
 */
#pragma once

#include "base/vec.h"

/* The numbers of both enums are stored. */
enum node_kind {
    NODE_CONTAINER,
    NODE_PARAGRAPH,
    NODE_LIST,
    NODE_DATA, /* a table, a list of definitions or a block of code */
    NODE_H1,
    NODE_H6 = NODE_H1 + 5,
};

enum node_flag {
    NODE_MAIN = 1 << 0,      /* if any node has this, the text outside those nodes is dropped */
    NODE_FURNITURE = 1 << 1, /* dropped */
    NODE_COMMENTS = 1 << 2,
    NODE_SELECTED = 1 << 3, /* the user chose it, so no template applies to the page */
    /* The same as the first two, but guessed from the page alone. A template overrides them. */
    NODE_GUESSED_MAIN = 1 << 4,
    NODE_GUESSED_FURNITURE = 1 << 5,
    NODE_SEQUEL = 1 << 6, /* it follows the main element, and counts as part of that unless it is template */
    NODE_CONTROLS =
        1 << 7, /* a menu, a dialog or a row of buttons, which may be template wherever it stands */
};

struct tree_node {
    uint32_t start, end; /* in the Markdown */
    uint32_t parent;
    uint32_t path;  /* a hash of the tags, names and positions from the root down to it */
    uint32_t prose; /* bytes of its text outside links */
    uint8_t kind;   /* enum node_kind */
    uint8_t flags;  /* enum node_flag */
    str anchor;     /* of a heading: the fragment that leads to it, without '#' and not encoded */
};

struct page_tree {
    str markdown;
    VEC(struct tree_node) nodes; /* in document order; the first is the whole page */
};

struct heading_anchor {
    size_t offset; /* of the heading's line in the Markdown */
    str name;
};

/* What is cut from a tree. Zeroed, it is empty and ready. */
struct tree_cut {
    struct buf markdown, comments;
    VEC(struct heading_anchor) anchors; /* their names point into the tree */
};

static inline bool node_is_heading(const struct tree_node *node)
{
    return node->kind >= NODE_H1;
}

static inline str tree_markdown_of(const struct page_tree *tree, const struct tree_node *node)
{
    return str_skip(str_head(tree->markdown, node->end), node->start);
}

/* Whether any node has one of the flags. */
bool tree_has(const struct page_tree *tree, unsigned flags);
/* Replaces what `cut` holds. */
void tree_cut(const struct page_tree *tree, struct tree_cut *cut);
void tree_cut_release(struct tree_cut *cut);

void tree_pack(struct buf *out, const struct page_tree *tree);
/* Reuses the tree's nodes, which the caller releases. Its text points into `bytes`. False if damaged. */
bool tree_unpack(str bytes, struct page_tree *tree);
