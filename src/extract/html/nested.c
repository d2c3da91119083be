#include "extract/html/nested.h"

#include "extract/html/page.h"

/* Labels point into the decoded page, which is about to go. */
static void keep_label(struct arena *arena, struct link *outer, const struct link *inner)
{
    outer->label = arena_str(arena, inner->label);
    for (const struct cue *cue = inner->cues; cue; cue = cue->next) {
        struct cue *copy = ARENA_NEW(arena, struct cue);
        *copy = (struct cue){arena_str(arena, cue->text), cue->kind, outer->cues};
        outer->cues = copy;
    }
}

static void add_inner(struct references *outer, struct compound *value, struct references *inner,
                      const struct link *link, nested_adapter *adapt)
{
    struct reference reference = {
        .text = {value->text.ptr + link->offset, link->length},
        .address = references_address(inner, link),
        .role = link->role,
        .syntax = link->syntax,
        .flags = link->flags &
                 (uint16_t) ~(LINK_OPENS_PAGE | LINK_NEEDS_ORIGIN), /* they hold only in a page itself */
    };
    if (reference.address.len && reference.address.ptr[0] != '#' && adapt(&reference, link) &&
        compound_add(outer, value, reference))
        keep_label(outer->source->arena, VEC_LAST(&outer->list), link);
}

void add_nested_references(struct references *references, struct compound value, unsigned wants,
                           nested_adapter *adapt)
{
    const struct source *outer = references->source;
    struct source source = {
        .arena = outer->arena,
        .document = &(struct document){0},
        .url = outer->url,
        .base = outer->base,
        .body = value.text,
        .content = value.text,
        .is_nested = true,
        .is_memory_limited = outer->is_memory_limited,
        .converter = {.charset = outer->converter.charset},
    };
    struct references inner = read_page(&source, wants & EXTRACT_LABELS);
    VEC_EACH (link, &inner.list)
        add_inner(references, &value, &inner, link, adapt);
    VEC_RELEASE(&inner.list);
    source_release(&source);
    compound_release(&value);
}
