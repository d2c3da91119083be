#include "output/template.h"

#include "output/template_phrases.h"

int template_compare_keys(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return first < second ? -1 : first > second ? 1 : 0;
}

const struct template_path *template_find(const struct template *template, uint32_t path)
{
    return bsearch(&path, template->paths, template->count, sizeof *template->paths, template_compare_keys);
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
    const struct template_path *known = template_find(template, node->path);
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

static bool is_furniture(const struct template *template, const struct page_tree *page,
                         const struct tree_node *node, const struct page_titles *titles)
{
    return match(template, page, node) && !(node->flags & (NODE_MAIN | NODE_COMMENTS)) &&
           template_expects(template,
                            &(struct element_text){node->path, tree_markdown_of(page, node), *titles});
}

void template_apply(const struct template *template, struct page_tree *page)
{
    if (!template_fits(template, page))
        return;
    VEC(struct tree_node *) outermost = {0};
    struct page_titles titles = page_titles_of(page);
    size_t covered = 0, end = 0;
    VEC_EACH (node, &page->nodes) {
        if (node->start >= end && is_furniture(template, page, node, &titles)) {
            VEC_PUSH(&outermost, node);
            covered += node->end - node->start;
            end = node->end;
        }
    }
    if (covered < page->markdown.len) {
        VEC_EACH (node, &page->nodes)
            node->flags &= ~(NODE_GUESSED_MAIN | NODE_GUESSED_FURNITURE);
        VEC_EACH (node, &outermost)
            (*node)->flags |= NODE_FURNITURE;
    }
    VEC_RELEASE(&outermost);
}

/* --- Storing. --- */

#define HEAD_SIZE offsetof(struct template, paths)

void template_pack(struct buf *out, const struct template *template)
{
    buf_add(out, (str){(const char *)template, HEAD_SIZE + template->count * sizeof *template->paths});
    buf_add(out, (str){(const char *)template->phrases, template->phrase_count * sizeof *template->phrases});
}

void template_unpack(struct template *template, str bytes)
{
    memset(template, 0, HEAD_SIZE);
    if (bytes.len < HEAD_SIZE)
        return;
    memcpy(template, bytes.ptr, HEAD_SIZE);
    size_t paths = template->count * sizeof *template->paths;
    size_t phrases = template->phrase_count * sizeof *template->phrases;
    if (paths > sizeof template->paths || phrases > sizeof template->phrases ||
        HEAD_SIZE + paths + phrases != bytes.len) {
        memset(template, 0, HEAD_SIZE);
        return;
    }
    memcpy(template->paths, bytes.ptr + HEAD_SIZE, paths);
    memcpy(template->phrases, bytes.ptr + HEAD_SIZE + paths, phrases);
}
