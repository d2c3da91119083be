#include "extract/text/tree_builder.h"

#include "extract/html/nesting.h"

enum {
    MAX_NODES = 50000,
    MAX_ANCHOR_LENGTH = 512,
    MAX_NAME_LENGTH = 64,
};

static enum node_kind kind_of(enum tag tag)
{
    switch (tag) {
    case TAG_P:
    case TAG_LI:
    case TAG_DT:
    case TAG_BLOCKQUOTE:
    case TAG_FIGCAPTION:
        return NODE_PARAGRAPH;
    case TAG_UL:
    case TAG_OL:
        return NODE_LIST;
    case TAG_DL:
    case TAG_PRE:
    case TAG_TABLE:
        return NODE_DATA;
    default:
        return tag_is_heading(tag) ? NODE_H1 + (tag - TAG_H1) : NODE_CONTAINER;
    }
}

static uint32_t mix(uint32_t hash, uint32_t value)
{
    hash = (hash ^ value) * UINT32_C(0x9E3779B1);
    return hash ^ hash >> 15;
}

/* Further classes tell states, and digits tell records, so both differ between pages. Paths are stored. */
static uint32_t add_name(uint32_t path, const struct token *tag)
{
    uint32_t element = 0, name = 0;
    for (size_t i = 0; i < tag->name.len; i++)
        element = 33 * element + (uint8_t)ascii_lower(tag->name.ptr[i]);
    str names =
        str_head(trimmed(token_value(tag, tag->attributes & HAS(CLASS) ? ATTRIBUTE_CLASS : ATTRIBUTE_ID)),
                 MAX_NAME_LENGTH);
    for (size_t i = 0; i < names.len && (uint8_t)names.ptr[i] > ' '; i++)
        if (!ascii_is_digit(names.ptr[i]))
            name = 33 * name + (uint8_t)names.ptr[i];
    return mix(mix(path, element), name);
}

/* Siblings of one name are told apart by their order. */
static uint32_t path_of(struct tree_builder *builder, const struct token *tag)
{
    uint32_t path = add_name(builder_node(builder, builder->open)->path, tag);
    struct sibling_count *slot = &builder->siblings[path % SIBLING_SLOTS];
    if (slot->path == path && slot->parent == builder->open)
        return mix(path, ++slot->count);
    /* A count stays while its parent is open, so that the content cannot shift the paths after it. */
    bool is_taken = slot->path && slot->parent < builder->open && !builder->measures.items[slot->parent].next;
    if (!is_taken)
        *slot = (struct sibling_count){path, builder->open, 0};
    return mix(path, 0);
}

static void add_node(struct tree_builder *builder, uint32_t path, enum tag tag, unsigned regions)
{
    VEC_PUSH_IN(builder->source->arena, &builder->tree->nodes,
                (struct tree_node){.start = (uint32_t)builder->writer->markdown.len,
                                   .parent = builder->open,
                                   .path = path,
                                   .kind = (uint8_t)kind_of(tag)});
    builder->open = (uint32_t)builder->measures.count;
    VEC_PUSH(&builder->measures, (struct measures){.plain_start = (uint32_t)builder->writer->plain.len,
                                                   .regions = (uint16_t)regions,
                                                   .tag = (uint8_t)tag});
}

void builder_begin(struct tree_builder *builder)
{
    add_node(builder, 1, TAG_BODY, 0);
}

bool builder_open(struct tree_builder *builder, const struct token *tag, unsigned regions)
{
    if (builder->measures.count >= MAX_NODES && !(regions & (REGION_MAIN | REGION_SELECTED)))
        return false;
    add_node(builder, path_of(builder, tag), tag->tag, regions);
    return true;
}

static void end_node(struct tree_builder *builder, uint32_t index)
{
    struct tree_node *node = builder_node(builder, index);
    struct measures *measures = &builder->measures.items[index];
    node->end = (uint32_t)builder->writer->markdown.len;
    measures->plain_end = (uint32_t)builder->writer->plain.len;
    measures->next = (uint32_t)builder->measures.count;
    measures->has_title |= node->kind == NODE_H1 && node->end > node->start;
    measures->has_data |= node->kind == NODE_DATA && node->end > node->start;
    measures->has_remark |= !measures->links && node->prose && !node_is_heading(node);
}

static void keep_nodes(struct tree_builder *builder, size_t count)
{
    builder->measures.count = builder->tree->nodes.count = count;
}

void builder_close(struct tree_builder *builder, bool is_reshaped)
{
    uint32_t index = builder->open;
    if (is_reshaped)
        keep_nodes(builder, index + 1);
    end_node(builder, index);
    const struct tree_node *node = builder_node(builder, index);
    const struct measures *measures = &builder->measures.items[index];
    struct measures *outer = &builder->measures.items[node->parent];
    builder->open = node->parent;
    builder_node(builder, node->parent)->prose += node->prose;
    outer->links += measures->links;
    outer->controls += measures->controls;
    outer->has_title |= measures->has_title;
    outer->has_data |= measures->has_data;
    outer->has_remark |= measures->has_remark;
    if (node->end <= node->start)
        keep_nodes(builder, index);
}

void builder_note_tag(struct tree_builder *builder, const struct token *tag)
{
    if (tag->tag == TAG_A || tag->tag == TAG_BUTTON || tag->tag == TAG_INPUT)
        builder->measures.items[builder->open].controls++;
    str anchor =
        token_value(tag, tag->tag == TAG_A && !(tag->attributes & HAS(ID)) ? ATTRIBUTE_NAME : ATTRIBUTE_ID);
    if (!anchor.len || anchor.len > MAX_ANCHOR_LENGTH)
        return;
    struct tree_node *node = builder_node(builder, builder->open);
    if (!node_is_heading(node))
        builder->anchor = anchor;
    else if (!node->anchor.len)
        node->anchor = source_keep(builder->source, anchor, IN_ATTRIBUTE);
}

void builder_count_text(struct tree_builder *builder, size_t bytes, bool is_link)
{
    struct tree_node *node = builder_node(builder, builder->open);
    if (node_is_heading(node) && !node->anchor.len && builder->anchor.len)
        node->anchor = source_keep(builder->source, builder->anchor, IN_ATTRIBUTE);
    builder->anchor = (str){0};
    /* A heading often links to itself, or to what it names. */
    *(is_link && node->kind != NODE_H1 ? &builder->measures.items[builder->open].links : &node->prose) +=
        (uint32_t)bytes;
}

void builder_end(struct tree_builder *builder)
{
    end_node(builder, 0);
}
