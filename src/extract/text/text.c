#include "extract/text/text.h"

#include "extract/text/alerts.h"
#include "extract/text/blocks.h"
#include "extract/text/fields.h"
#include "extract/text/metadata.h"
#include "extract/text/overrides.h"
#include "extract/text/selection.h"
#include "extract/text/targets.h"

enum {
    MAX_RESERVED_TEXT = 96 << 10
};

/* What an open element has started, and its end must finish. */
struct effects {
    enum checkpoint mark; /* MARK_COUNT for none */
    bool is_block, has_node, is_unseen, is_comments;
    struct shaped shaped;
    struct override_state overrides;
};

struct reader {
    struct source *source;
    bool wants_content, wants_alerts;
    struct tokenizer tokenizer;
    struct nesting nesting;
    VEC(struct effects) effects; /* of each element in `nesting` */
    size_t unseen_depth, comments_depth;
    struct override_state html_overrides, body_overrides;
    bool is_article;

    struct class_cache classes;
    struct writer writer;
    struct tree_builder builder;
    struct blocks blocks;
    struct targets targets;
    struct fields fields;
    struct alerts alerts;
};

static bool is_unseen(const struct reader *reader)
{
    return reader->unseen_depth;
}

static void count_text_since(struct reader *reader, size_t before)
{
    if (reader->writer.plain.len > before)
        builder_count_text(&reader->builder, reader->writer.plain.len - before,
                           reader->writer.depths[MARK_LINK] || reader->nesting.innermost[TAG_BUTTON]);
}

static void write_text(struct reader *reader, str raw, enum text_context context)
{
    if (raw.len == 0 || is_unseen(reader))
        return;
    size_t before = reader->writer.plain.len;
    str text = source_decode(reader->source, raw, context);
    writer_text(&reader->writer, source_limit_text(reader->source, text),
                end_of(text.ptr == raw.ptr ? reader->source->body : text));
    count_text_since(reader, before);
}

/* --- The end of an element. --- */

static void finish_effects(struct reader *reader, const struct effects *effects)
{
    bool is_reshaped = false;
    if (effects->mark != MARK_COUNT)
        writer_end_mark(&reader->writer, effects->mark);
    if (effects->is_block)
        writer_gap(&reader->writer, GAP_PARAGRAPH);
    if (effects->shaped.shape) {
        size_t list = nesting_list(&reader->nesting);
        is_reshaped = blocks_end(&reader->blocks, &effects->shaped,
                                 list ? &reader->effects.items[list - 1].shaped : NULL);
    }
    if (effects->has_node)
        builder_close(&reader->builder, is_reshaped);
    if (effects->is_unseen)
        reader->unseen_depth--;
    if (effects->is_comments)
        reader->comments_depth--;
    if (reader->wants_alerts)
        alerts_close(&reader->alerts, reader->source, effects - reader->effects.items + 1,
                     buf_str(&reader->writer.plain));
}

static void close_down_to(struct reader *reader, size_t depth)
{
    while (reader->effects.count > depth) {
        nesting_pop(&reader->nesting);
        finish_effects(reader, &reader->effects.items[--reader->effects.count]);
    }
}

/* A node goes on to the end of the blocks inside it, because their Markdown may yet change shape. */
static void end_misnested(struct reader *reader, struct effects *effects)
{
    if (effects->has_node)
        return;
    finish_effects(reader, effects);
    *effects = (struct effects){.mark = MARK_COUNT, .overrides = effects->overrides};
}

static void end_element(struct reader *reader, const struct token *tag)
{
    size_t depth = nesting_ended_by(&reader->nesting, tag);
    if (depth && nesting_is_misnested(&reader->nesting, depth))
        end_misnested(reader, &reader->effects.items[depth - 1]);
    else if (depth)
        close_down_to(reader, depth - 1);
    else if ((tag->tag == TAG_P || tag->tag == TAG_BR) && !is_unseen(reader))
        writer_gap(&reader->writer, tag->tag == TAG_P ? GAP_PARAGRAPH : GAP_LINE);
}

/* --- The start of an element. --- */

/* The start of the undecoded text that follows the current tag. */
static str text_ahead(const struct reader *reader)
{
    str ahead = str_head(str_between(reader->tokenizer.at, reader->tokenizer.end), BLOCK_SIZE);
    return str_next(&ahead, '<');
}

/* The sign beside a heading that links to the heading. */
static bool is_permalink(const struct reader *reader, const struct token *anchor)
{
    return str_starts(token_value(anchor, ATTRIBUTE_HREF), S("#")) &&
           str_is_one_of(text_ahead(reader), "# \xC2\xB6 \xC2\xA7 &para; &sect; &#182; \xF0\x9F\x94\x97");
}

/* So that 2<sup>31</sup> does not become 231. */
static void write_exponent_sign(struct reader *reader)
{
    str sign = S("^"), before = buf_str(&reader->writer.plain), ahead = text_ahead(reader);
    if (reader->writer.gap == GAP_NONE && before.len && ahead.len &&
        (ascii_is_alnum(end_of(before)[-1]) || end_of(before)[-1] == ')') &&
        (ascii_is_digit(ahead.ptr[0]) || ahead.ptr[0] == '-' ||
         (ahead.len == 1 && ascii_is_alpha(ahead.ptr[0]))))
        writer_text(&reader->writer, sign, end_of(sign));
}

static enum checkpoint mark_of(enum tag tag)
{
    switch (tag) {
    case TAG_B:
    case TAG_STRONG:
        return MARK_STRONG;
    case TAG_I:
    case TAG_EM:
    case TAG_CITE:
    case TAG_VAR:
        return MARK_EMPHASIS;
    case TAG_S:
    case TAG_STRIKE:
    case TAG_DEL:
        return MARK_STRIKE;
    case TAG_CODE:
    case TAG_TT:
    case TAG_KBD:
    case TAG_SAMP:
        return MARK_CODE;
    default:
        return MARK_COUNT;
    }
}

/* Returns the mark that it started. */
static enum checkpoint start_inline(struct reader *reader, const struct token *tag)
{
    struct writer *writer = &reader->writer;
    if (tag->tag == TAG_A)
        return targets_start_link(&reader->targets, tag) ? MARK_LINK : MARK_COUNT;
    if (tag->tag == TAG_SUP)
        write_exponent_sign(reader);
    else if (tag->tag == TAG_BUTTON || tag->tag == TAG_LABEL)
        writer_gap(writer, GAP_SPACE);
    else if (tag->tag == TAG_CODE && writer->is_verbatim)
        blocks_note_language(&reader->blocks, tag);
    enum checkpoint mark = mark_of(tag->tag);
    /* Inside code, a change of type would only cut the code to pieces. */
    if (mark == MARK_COUNT || (mark != MARK_STRIKE && writer->depths[MARK_CODE]))
        return MARK_COUNT;
    writer_start_mark(writer, mark);
    return mark;
}

/* Where Markdown is indented or set in cells, nothing can be cut from it later. */
static bool can_cut_later(const struct reader *reader, const struct token *tag)
{
    const struct writer *writer = &reader->writer;
    return !writer->is_one_line && !writer->is_verbatim && !reader->blocks.indent_depth &&
           (tag->traits & TRAIT_BLOCK || !writer->has_line);
}

static unsigned regions_here(struct reader *reader, const struct token *tag)
{
    unsigned regions = regions_of(tag);
    if (tag->traits & TRAIT_BLOCK || tag->tag == TAG_OTHER ||
        (tag->tag == TAG_SPAN && !reader->writer.has_line))
        regions |= reader->writer.is_verbatim ? 0 : regions_named(&reader->classes, tag);
    /* A comment's footer names its author. */
    if (reader->comments_depth && tag->tag == TAG_FOOTER)
        regions &= ~REGION_FURNITURE;
    bool is_edit_link = reader->writer.is_one_line && reader->writer.has_line &&
                        regions_named(&reader->classes, tag) & REGION_EDITING;
    bool is_hidden =
        regions & REGION_HIDDEN && !reader->wants_content && !token_has_word(tag, ATTRIBUTE_ROLE, "tabpanel");
    if (is_edit_link || is_hidden || (tag->tag == TAG_A && is_permalink(reader, tag)) ||
        (regions & REGION_FURNITURE && reader->wants_content && !can_cut_later(reader, tag)))
        return REGION_UNSEEN;
    return regions;
}

static void write_field(struct reader *reader, const struct token *tag)
{
    size_t before = reader->writer.plain.len;
    if (tag->tag == TAG_OPTION)
        fields_write_option(&reader->fields, tag, str_between(reader->tokenizer.at, reader->tokenizer.end));
    else if (!token_is_invisible(tag) ||
             tag->tag != TAG_INPUT) /* editors hide the field that they stand for */
        fields_start(&reader->fields, tag);
    count_text_since(reader, before);
}

/* Also sets `*state`. */
static unsigned judge_element(struct reader *reader, const struct token *tag, struct override_state *state)
{
    if (overrides_exist(&reader->source->selectors))
        *state = overrides_step(&reader->source->selectors, *state, tag->name,
                                tag_attributes(&reader->tokenizer, tag));
    bool is_field = tag->tag == TAG_INPUT || tag->tag == TAG_TEXTAREA || tag->tag == TAG_SELECT;
    if (is_field && reader->wants_content &&
        overrides_apply(&reader->source->selectors, *state, 0) != REGION_UNSEEN)
        write_field(reader, tag);
    unsigned regions = regions_here(reader, tag);
    if (regions & REGION_UNSEEN &&
        tag->traits & TRAIT_UNSEEN) /* no selector makes a script or a secret text */
        return regions;
    return overrides_apply(&reader->source->selectors, *state, regions);
}

static bool needs_node(const struct reader *reader, const struct token *tag, unsigned regions)
{
    if (reader->writer.is_one_line || reader->writer.is_verbatim)
        return false;
    return tag->traits & TRAIT_BLOCK || regions & REGION_LANDMARKS ||
           (regions & ~REGION_EDITING && !reader->writer.has_line && tag->tag != TAG_SPAN);
}

static void start_effects(struct reader *reader, const struct token *tag, struct effects *effects)
{
    unsigned regions = judge_element(reader, tag, &effects->overrides);
    effects->is_unseen = regions & REGION_UNSEEN;
    if (effects->is_unseen) {
        reader->unseen_depth++;
        return;
    }
    bool is_node = needs_node(reader, tag, regions);
    effects->is_block = is_node || tag->traits & TRAIT_BLOCK;
    if (effects->is_block)
        writer_gap(&reader->writer, GAP_PARAGRAPH);
    effects->has_node = is_node && builder_open(&reader->builder, tag, regions);
    effects->is_comments = regions & REGION_COMMENTS;
    if (effects->is_comments)
        reader->comments_depth++;
    if (is_node && regions & REGION_LANDMARKS && !reader->comments_depth)
        reader->blocks.tally.landmarks++;
    builder_note_tag(&reader->builder, tag);
    if (reader->wants_alerts)
        alerts_open(&reader->alerts, tag, reader->effects.count, buf_str(&reader->writer.plain));
    if (tag->traits & TRAIT_BLOCK)
        blocks_start(&reader->blocks, &effects->shaped,
                     reader->effects.count > 1 ? &effects[-1].shaped : NULL, tag);
    else
        effects->mark = start_inline(reader, tag);
}

static struct override_state overrides_here(const struct reader *reader)
{
    return reader->effects.count ? VEC_LAST(&reader->effects)->overrides : reader->body_overrides;
}

/* A tag that opens no element. */
static void write_leaf(struct reader *reader, const struct token *tag)
{
    struct override_state overrides = overrides_here(reader);
    if (is_unseen(reader) || judge_element(reader, tag, &overrides) & REGION_UNSEEN)
        return;
    builder_note_tag(&reader->builder, tag);
    if (tag->tag == TAG_BR)
        writer_gap(&reader->writer, GAP_LINE);
    else if (tag->tag == TAG_HR)
        writer_rule(&reader->writer);
    else if (tag->tag == TAG_IMG)
        targets_write_image(&reader->targets, tag);
    else if (tag->tag == TAG_INPUT || tag->traits & TRAIT_BLOCK)
        writer_gap(&reader->writer, tag->tag == TAG_INPUT ? GAP_SPACE : GAP_PARAGRAPH);
}

/* <html> and <body> are there whether or not their tags are. */
static void select_root(struct reader *reader, enum tag tag, str attributes)
{
    if (tag == TAG_HTML)
        reader->html_overrides =
            overrides_step(&reader->source->selectors, (struct override_state){0}, S("html"), attributes);
    reader->body_overrides = overrides_step(&reader->source->selectors, reader->html_overrides, S("body"),
                                            tag == TAG_BODY ? attributes : S(""));
}

static void read_head(struct reader *reader, const struct token *tag)
{
    if (tag->tag == TAG_HTML || tag->tag == TAG_BODY)
        select_root(reader, tag->tag, tag_attributes(&reader->tokenizer, tag));
    if (tag->tag == TAG_HTML || tag->tag == TAG_META || tag->tag == TAG_SCRIPT)
        reader->is_article |= metadata_read(reader->source, tag, tag_attributes(&reader->tokenizer, tag));
}

static bool opens_element(const struct reader *reader, const struct token *tag)
{
    if (tag->is_self_closing &&
        (reader->tokenizer.is_xhtml || reader->tokenizer.foreign_depth || tag->traits & TRAIT_FOREIGN))
        return false;
    /* These three end only with the page, whatever their tags say. */
    return !(tag->traits & TRAIT_VOID) && tag->tag != TAG_HTML && tag->tag != TAG_HEAD &&
           tag->tag != TAG_BODY && reader->effects.count < NESTING_LIMIT;
}

static void push_effects(struct reader *reader)
{
    static const struct effects none = {.mark = MARK_COUNT};
    struct override_state overrides = overrides_here(reader);
    VEC_PUSH(&reader->effects, none);
    VEC_LAST(&reader->effects)->overrides = overrides;
}

static void start_element(struct reader *reader, const struct token *tag)
{
    if (tag->traits & TRAIT_HEAD || tag->tag == TAG_BODY)
        read_head(reader, tag);
    else if (tag->tag == TAG_A)
        end_element(reader, tag);
    else if (tag->tag == TAG_OPTION && reader->nesting.innermost[TAG_SELECT])
        write_field(reader, tag);
    close_down_to(reader, nesting_kept_by(&reader->nesting, tag));
    if (!opens_element(reader, tag)) {
        write_leaf(reader, tag);
        return;
    }
    push_effects(reader);
    if (tag->tag == TAG_SELECT)
        reader->fields.shows_options = false;
    if (!is_unseen(reader))
        start_effects(reader, tag, VEC_LAST(&reader->effects));
    nesting_push(&reader->nesting, tag);
    if (!(tag->traits & TRAIT_UNSEEN))
        write_text(reader, tag->content, IN_RAW_TEXT);
}

/* --- The page. --- */

static void read_tokens(struct reader *reader)
{
    struct document *document = reader->source->document;
    size_t limit = EXTRACT_TEXT_LIMIT >> document->links.count / EXTRACT_LINKS_TO_HALVE_TEXT;
    struct token token;
    while (tokenizer_next(&reader->tokenizer, &token)) {
        if (reader->writer.markdown.len >= limit) {
            document->has_too_much_text = true;
            break;
        }
        write_text(reader, token.text, IN_TEXT);
        if (token.kind == TOKEN_START_TAG)
            start_element(reader, &token);
        else if (token.kind == TOKEN_END_TAG)
            end_element(reader, &token);
        else if (token.kind == TOKEN_CDATA)
            write_text(reader, token.content, IN_RAW_TEXT);
    }
    close_down_to(reader, 0);
    writer_gap(&reader->writer, GAP_PARAGRAPH);
}

void read_page_text(struct source *source, unsigned wants)
{
    struct reader reader = {
        .source = source,
        .wants_content = wants & EXTRACT_CONTENT,
        .wants_alerts = wants & EXTRACT_FORMS,
        .tokenizer = tokenizer_of(source->content, source->is_xhtml),
        .builder = {.source = source, .writer = &reader.writer, .tree = &source->document->text.tree},
        .blocks = {.writer = &reader.writer, .nesting = &reader.nesting},
        .targets = {.source = source, .writer = &reader.writer},
        .fields = {.source = source, .writer = &reader.writer},
    };
    /* Growing by steps would copy the text several times. */
    size_t expected = MIN(source->content.len, MAX_RESERVED_TEXT);
    buf_reserve(&reader.writer.markdown, expected);
    buf_reserve(&reader.writer.plain, expected / 2);
    select_root(&reader, TAG_HTML, S(""));
    builder_begin(&reader.builder);
    read_tokens(&reader);
    builder_end(&reader.builder);
    if (overrides_apply(&source->selectors, reader.body_overrides, 0) & REGION_SELECTED)
        builder_node(&reader.builder, 0)->flags = NODE_MAIN | NODE_SELECTED;
    else if (reader.wants_content)
        select_content(&reader.builder, reader.is_article);
    else
        select_marked_content(&reader.builder);
    selection_keep_text(&reader.builder);
    VEC_RELEASE(&reader.builder.measures);
    blocks_release(&reader.blocks);
    writer_release(&reader.writer);
    nesting_release(&reader.nesting);
    VEC_RELEASE(&reader.effects);
}
