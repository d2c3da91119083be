#include "extract/html/nesting.h"

enum {
    NAME_SEARCH_LIMIT = 8 /* unknown elements that an end tag may reach past */
};

static size_t deeper(size_t a, size_t b)
{
    return MAX(a, b);
}

/* 13.2.4.3: `depth` if that element is in scope, else 0. */
static size_t in_scope(const struct nesting *nesting, size_t depth)
{
    return depth && depth >= VEC_LAST(&nesting->open)->scope ? depth : 0;
}

static size_t innermost_heading(const struct nesting *nesting)
{
    size_t depth = 0;
    for (enum tag tag = TAG_H1; tag <= TAG_H6; tag++)
        depth = deeper(depth, nesting->innermost[tag]);
    return depth;
}

size_t nesting_list(const struct nesting *nesting)
{
    const uint16_t *innermost = nesting->innermost;
    return in_scope(nesting, deeper(deeper(innermost[TAG_UL], innermost[TAG_OL]),
                                    deeper(innermost[TAG_MENU], innermost[TAG_DIR])));
}

/* 13.2.6.4.9 to 13.2.6.4.15: the depth of the element that this table part belongs in; 0 for other tags. */
static size_t table_parent(const struct nesting *nesting, enum tag tag)
{
    const uint16_t *innermost = nesting->innermost;
    size_t depth = 0;
    switch (tag) {
    case TAG_TD:
    case TAG_TH:
        depth = innermost[TAG_TR];
        /* fall through */
    case TAG_TR:
        depth =
            deeper(deeper(depth, innermost[TAG_THEAD]), deeper(innermost[TAG_TBODY], innermost[TAG_TFOOT]));
        /* fall through */
    case TAG_THEAD:
    case TAG_TBODY:
    case TAG_TFOOT:
    case TAG_CAPTION:
        return innermost[TAG_TABLE] > innermost[TAG_TEMPLATE] ? deeper(depth, innermost[TAG_TABLE]) : 0;
    default:
        return 0;
    }
}

/* 13.2.6.4.7: the depth of the open element that a start tag is the next sibling of. */
static size_t sibling_of(const struct nesting *nesting, enum tag tag)
{
    const uint16_t *innermost = nesting->innermost;
    if (tag == TAG_LI)
        return innermost[TAG_LI] > nesting_list(nesting) ? innermost[TAG_LI] : 0;
    if (tag == TAG_DT || tag == TAG_DD) {
        size_t depth = deeper(innermost[TAG_DT], innermost[TAG_DD]);
        return depth > innermost[TAG_DL] ? depth : 0;
    }
    if (tag == TAG_TABLE)
        return innermost[TAG_TABLE];
    return tag_is_heading(tag) ? innermost_heading(nesting) : 0;
}

size_t nesting_kept_by(const struct nesting *nesting, const struct token *tag)
{
    if (!(tag->traits & TRAIT_BLOCK))
        return nesting->open.count;
    size_t parent = table_parent(nesting, tag->tag);
    if (parent)
        return parent;
    size_t ended = in_scope(nesting, sibling_of(nesting, tag->tag));
    if (!ended)
        ended = in_scope(nesting, nesting->innermost[TAG_P]);
    if (!ended) /* 13.2.6.5 */
        ended = nesting->innermost[TAG_SVG];
    return ended ? ended - 1 : nesting->open.count;
}

static size_t innermost_named(const struct nesting *nesting, str name)
{
    size_t depth = nesting->innermost[TAG_OTHER];
    for (int tries = 0; depth && tries < NAME_SEARCH_LIMIT; tries++) {
        if (str_eq_nocase(nesting->open.items[depth - 1].name, name))
            return depth;
        depth = nesting->open.items[depth - 1].same_tag;
    }
    return 0;
}

size_t nesting_ended_by(const struct nesting *nesting, const struct token *tag)
{
    size_t depth = nesting->innermost[tag->tag];
    if (tag->tag == TAG_OTHER)
        return in_scope(nesting, innermost_named(nesting, tag->name));
    if (depth == nesting->open.count || tag->tag == TAG_TABLE || tag->tag == TAG_TEMPLATE)
        return depth;
    if (table_parent(nesting, tag->tag))
        return depth > nesting->innermost[TAG_TABLE] ? depth : 0;
    if (tag->tag == TAG_LI && depth < nesting_list(nesting))
        return 0;
    return in_scope(nesting, tag_is_heading(tag->tag) ? innermost_heading(nesting) : depth);
}

bool nesting_is_misnested(const struct nesting *nesting, size_t depth)
{
    return VEC_LAST(&nesting->open)->block > depth &&
           !(tag_traits[nesting->open.items[depth - 1].tag] & (TRAIT_BLOCK | TRAIT_SCOPE));
}

void nesting_push(struct nesting *nesting, const struct token *tag)
{
    uint16_t depth = (uint16_t)(nesting->open.count + 1);
    const struct open_element *parent = depth > 1 ? VEC_LAST(&nesting->open) : &(struct open_element){0};
    struct open_element element = {
        .name = tag->name,
        .same_tag = nesting->innermost[tag->tag],
        .scope = tag->traits & TRAIT_SCOPE ? depth : parent->scope,
        .block = tag->traits & TRAIT_BLOCK ? depth : parent->block,
        .tag = (uint8_t)tag->tag,
    };
    VEC_PUSH(&nesting->open, element);
    nesting->innermost[tag->tag] = depth;
}

void nesting_pop(struct nesting *nesting)
{
    const struct open_element *element = &nesting->open.items[--nesting->open.count];
    nesting->innermost[element->tag] = element->same_tag;
}

void nesting_release(struct nesting *nesting)
{
    VEC_RELEASE(&nesting->open);
}
