#include "extract/sprite.h"

#include "extract/html/tokenizer.h"

#define DRAWING_ELEMENTS \
    "svg symbol g defs use path rect circle ellipse line polyline polygon text tspan linearGradient " \
    "radialGradient stop clipPath mask pattern marker filter"

struct element {
    str rest; /* of the sprite, from the text before its start tag */
    bool is_taken;
};

struct sprite {
    str svg;
    size_t number;
    struct map elements; /* by id */
    VEC(struct element *) wanted;
};

bool is_plain_id(str id)
{
    for (size_t i = 0; i < id.len; i++)
        if (!ascii_is_alnum(id.ptr[i]) && !ascii_is_among(id.ptr[i], "-_.:"))
            return false;
    return id.len;
}

static struct sprite *sprite_for(struct sprites *sprites, str svg)
{
    VEC_EACH (known, &sprites->list)
        if ((*known)->svg.ptr == svg.ptr)
            return *known;
    struct sprite *sprite = mem_zeroed(1, sizeof *sprite);
    VEC_PUSH(&sprites->list, sprite);
    *sprite = (struct sprite){.svg = svg, .number = sprites->list.count};
    struct tokenizer tokenizer = tokenizer_of(svg, true);
    for (struct token token; tokenizer_next(&tokenizer, &token);) {
        if (token.kind != TOKEN_START_TAG || !(token.attributes & HAS(ID)))
            continue;
        struct element *element = ARENA_NEW(&sprite->elements.keys, struct element);
        element->rest = str_between(token.text.ptr, tokenizer.end);
        map_put(&sprite->elements, token.values[ATTRIBUTE_ID])->value = element;
    }
    return sprite;
}

static bool want(struct sprite *sprite, str id)
{
    struct element *element = map_get(&sprite->elements, id);
    if (element && !element->is_taken) {
        element->is_taken = true;
        VEC_PUSH(&sprite->wanted, element);
    }
    return element;
}

static void add_quoted(struct buf *out, str value)
{
    for (size_t i = 0; i < value.len; i++) {
        if (value.ptr[i] == '"' || value.ptr[i] == '<')
            buf_printf(out, "&#%d;", value.ptr[i]);
        else
            buf_add_char(out, value.ptr[i]);
    }
}

static void add_attribute(struct buf *out, struct sprite *sprite, const struct html_attribute *attribute)
{
    str value = attribute->value;
    bool is_link = attribute->id == ATTRIBUTE_HREF || attribute->id == ATTRIBUTE_XLINK__HREF;
    if (str_starts_nocase(attribute->name, S("on")) || !is_plain_id(attribute->name) ||
        (is_link && !str_take(&value, S("#"))))
        return;
    buf_printf(out, " %.*s=\"", STR_ARG(attribute->name));
    if (is_link || attribute->id == ATTRIBUTE_ID)
        buf_printf(out, "%shallpass-%zu-", is_link ? "#" : "", sprite->number);
    if (is_link)
        want(sprite, value);
    for (size_t at; (at = str_find(value, S("url(#"))) != STR_NONE;) {
        add_quoted(out, str_head(value, at));
        buf_printf(out, "url(#hallpass-%zu-", sprite->number);
        value = str_skip(value, at + strlen("url(#"));
        want(sprite, str_head(value, str_find_char(value, ')')));
    }
    add_quoted(out, value);
    buf_add_char(out, '"');
}

static void add_tag(struct buf *out, struct sprite *sprite, const struct token *tag, const char *end)
{
    if (!str_is_one_of(tag->name, DRAWING_ELEMENTS) &&
        !(str_starts(tag->name, S("fe")) && is_plain_id(tag->name)))
        return;
    buf_printf(out, "<%s%.*s", tag->kind == TOKEN_END_TAG ? "/" : "", STR_ARG(tag->name));
    struct html_attribute attribute;
    for (str rest = str_between(tag->name.ptr + tag->name.len, end); html_next_attribute(&rest, &attribute);)
        add_attribute(out, sprite, &attribute);
    buf_add(out, tag->is_self_closing ? S("/>") : S(">"));
}

static void add_element(struct buf *out, struct sprite *sprite, const struct element *element)
{
    struct tokenizer tokenizer = tokenizer_of(element->rest, true);
    struct token token;
    size_t depth = 0;
    do {
        if (!tokenizer_next(&tokenizer, &token))
            return;
        add_quoted(out, depth ? token.text : S(""));
        if (token.kind == TOKEN_START_TAG || token.kind == TOKEN_END_TAG)
            add_tag(out, sprite, &token, tokenizer.at);
        if (token.kind == TOKEN_START_TAG && !token.is_self_closing)
            depth++;
        else if (token.kind == TOKEN_END_TAG)
            depth--;
    } while (depth);
}

size_t sprites_take(struct sprites *sprites, str svg, str id)
{
    struct sprite *sprite = sprite_for(sprites, svg);
    size_t limit = sprites->markup.len + svg.len; /* elements may be nested in each other */
    if (!is_plain_id(id) || !want(sprite, id))
        return 0;
    while (sprite->wanted.count && sprites->markup.len <= limit)
        add_element(&sprites->markup, sprite, sprite->wanted.items[--sprite->wanted.count]);
    return sprite->number;
}

void sprites_release(struct sprites *sprites)
{
    VEC_EACH (sprite, &sprites->list) {
        map_release(&(*sprite)->elements);
        VEC_RELEASE(&(*sprite)->wanted);
        free(*sprite);
    }
    VEC_RELEASE(&sprites->list);
    buf_release(&sprites->markup);
}
