#include "model/page_tree.h"

#include "base/codec.h"

/* --- Cutting. --- */

enum {
    INHERITED = NODE_MAIN | NODE_FURNITURE | NODE_COMMENTS | NODE_GUESSED_MAIN | NODE_GUESSED_FURNITURE,
    EITHER_MAIN = NODE_MAIN | NODE_GUESSED_MAIN,
};

struct cutter {
    const struct page_tree *tree;
    struct tree_cut *cut;
    uint8_t *flags;    /* of each node, with those of its ancestors */
    unsigned required; /* of the content */
    size_t offset;     /* up to which the text is handed out */
    struct buf *last;  /* where the text just before `offset` went, or NULL */
};

bool tree_has(const struct page_tree *tree, unsigned flags)
{
    VEC_EACH (node, &tree->nodes)
        if (node->flags & flags)
            return true;
    return false;
}

static struct buf *destination(const struct cutter *cutter, size_t node)
{
    unsigned flags = cutter->flags[node];
    if (flags & NODE_FURNITURE)
        return NULL;
    if (flags & NODE_COMMENTS)
        return &cutter->cut->comments;
    bool is_content = (flags & cutter->required) == cutter->required && !(flags & NODE_GUESSED_FURNITURE);
    return is_content ? &cutter->cut->markdown : NULL;
}

static void drop_final_rule(struct buf *out)
{
    if (str_ends(buf_str(out), S("\n\n---")))
        out->len -= strlen("\n\n---");
}

/* A rule beside a cut only set off what is now gone. */
static str resume(struct buf *out, str text)
{
    while (str_take(&text, S("\n")) || (str_eq(text, S("---")) && str_take(&text, text)) ||
           str_take(&text, S("---\n")))
        continue;
    if (text.len && out->len) {
        drop_final_rule(out);
        buf_add(out, S("\n\n"));
    }
    return text;
}

/* Hands out the text up to `end`, which is the node's own. */
static void advance(struct cutter *cutter, size_t node, size_t end)
{
    str text = str_skip(str_head(cutter->tree->markdown, end), cutter->offset);
    if (!text.len)
        return;
    struct buf *out = destination(cutter, node);
    cutter->offset = end;
    if (out && out != cutter->last)
        text = resume(out, text);
    cutter->last = text.len ? out : NULL;
    if (!out)
        return;
    str anchor = cutter->tree->nodes.items[node].anchor;
    if (anchor.len && out == &cutter->cut->markdown)
        VEC_PUSH(&cutter->cut->anchors,
                 (struct heading_anchor){out->len + MIN(str_find_char(text, '#'), text.len), anchor});
    buf_add(out, text);
}

void tree_cut(const struct page_tree *tree, struct tree_cut *cut)
{
    const struct tree_node *nodes = tree->nodes.items;
    size_t count = tree->nodes.count, open = 0;
    struct cutter cutter = {tree, cut, .flags = mem_zeroed(count, 1)};
    cut->markdown.len = cut->comments.len = cut->anchors.count = 0;
    buf_reserve(&cut->markdown, tree->markdown.len);
    for (size_t i = 0; i < count; i++) {
        cutter.flags[i] = nodes[i].flags | (cutter.flags[nodes[i].parent] & INHERITED);
        if (nodes[i].flags & NODE_SEQUEL)
            cutter.flags[i] |= NODE_MAIN;
        cutter.required |= nodes[i].flags & EITHER_MAIN;
    }
    for (size_t i = 1; i <= count; i++) {
        for (size_t parent = i < count ? nodes[i].parent : 0; open > parent; open = nodes[open].parent)
            advance(&cutter, open, nodes[open].end);
        advance(&cutter, open, i < count ? nodes[i].start : tree->markdown.len);
        open = i;
    }
    drop_final_rule(&cut->markdown);
    drop_final_rule(&cut->comments);
    free(cutter.flags);
}

void tree_cut_release(struct tree_cut *cut)
{
    buf_release(&cut->markdown);
    buf_release(&cut->comments);
    VEC_RELEASE(&cut->anchors);
}

/* --- Storing. --- */

struct packed_node {
    uint32_t start, end, parent, path, prose;
    uint8_t kind, flags;
    uint16_t anchor_length;
};

void tree_pack(struct buf *out, const struct page_tree *tree)
{
    varint_add(out, tree->nodes.count);
    buf_reserve(out, tree->nodes.count * sizeof(struct packed_node) + tree->markdown.len);
    VEC_EACH (node, &tree->nodes) {
        str anchor = str_head(node->anchor, UINT16_MAX);
        struct packed_node packed = {node->start, node->end,  node->parent, node->path,
                                     node->prose, node->kind, node->flags,  (uint16_t)anchor.len};
        buf_add(out, BYTES_OF(packed));
        buf_add(out, anchor);
    }
    buf_add(out, tree->markdown);
}

static bool unpack_node(str *bytes, struct page_tree *tree)
{
    struct packed_node packed;
    if (bytes->len < sizeof packed)
        return false;
    memcpy(&packed, bytes->ptr, sizeof packed);
    str anchor = str_head(str_skip(*bytes, sizeof packed), packed.anchor_length);
    *bytes = str_skip(*bytes, sizeof packed + anchor.len);
    if (packed.parent >= MAX(tree->nodes.count, 1) || packed.start > packed.end || packed.kind > NODE_H6)
        return false;
    VEC_PUSH(&tree->nodes, (struct tree_node){packed.start, packed.end, packed.parent, packed.path,
                                              packed.prose, packed.kind, packed.flags, anchor});
    return true;
}

bool tree_unpack(str bytes, struct page_tree *tree)
{
    uint64_t count = 0;
    tree->nodes.count = 0;
    if (!varint_take(&bytes, &count))
        return false;
    while (tree->nodes.count < count)
        if (!unpack_node(&bytes, tree))
            return false;
    tree->markdown = bytes;
    return true;
}
