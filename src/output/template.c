#include "output/template.h"

static int compare_path(const void *key, const void *item)
{
    uint32_t path = *(const uint32_t *)key, other = ((const struct template_path *)item)->path;
    return path < other ? -1 : path > other ? 1 : 0;
}

static bool has_title(const struct page_tree *page, const struct tree_node *node)
{
    const struct tree_node *end = page->nodes.items + page->nodes.count;
    for (const struct tree_node *inner = node; inner < end && inner->start < node->end; inner++)
        if (inner->kind == NODE_H1)
            return true;
    return false;
}

static const struct template_path *match(const struct template *template, const struct page_tree *page,
                                         const struct tree_node *node)
{
    const struct template_path *known =
        bsearch(&node->path, template->paths, template->count, sizeof *known, compare_path);
    return known && node->prose <= known->max_prose && (known->has_title || !has_title(page, node)) ? known
                                                                                                    : NULL;
}

bool template_fits(const struct template *template, const struct page_tree *page)
{
    if (!template->count || tree_has(page, NODE_SELECTED))
        return false;
    VEC_EACH (node, &page->nodes) {
        const struct template_path *known = match(template, page, node);
        if (known && known->is_common)
            return true;
    }
    return false;
}

/* The bytes of Markdown in the outermost elements of the template. */
static size_t covered_size(const struct template *template, const struct page_tree *page)
{
    size_t size = 0, end = 0;
    VEC_EACH (node, &page->nodes) {
        if (node->start >= end && match(template, page, node)) {
            size += node->end - node->start;
            end = node->end;
        }
    }
    return size;
}

void template_apply(const struct template *template, struct page_tree *page)
{
    if (!template_fits(template, page) || covered_size(template, page) >= page->markdown.len)
        return;
    VEC_EACH (node, &page->nodes) {
        node->flags &= ~(NODE_GUESSED_MAIN | NODE_GUESSED_FURNITURE);
        if (!(node->flags & (NODE_MAIN | NODE_COMMENTS)) && match(template, page, node))
            node->flags |= NODE_FURNITURE;
    }
}

str template_bytes(const struct template *template)
{
    return (str){(const char *)template,
                 offsetof(struct template, paths) + template->count * sizeof *template->paths};
}

void template_read(struct template *template, str bytes)
{
    size_t head = offsetof(struct template, paths);
    bool is_whole = bytes.len >= head && bytes.len <= sizeof *template;
    if (is_whole)
        memcpy(template, bytes.ptr, bytes.len);
    if (!is_whole || template_bytes(template).len != bytes.len)
        memset(template, 0, head);
}
