#include "extract/text/text.h"

#include "extract/text/blocks.h"
#include "extract/text/regions.h"
#include "extract/text/targets.h"

/* What an open element has started, and its end must finish. */
struct effects {
    enum region region;
    enum checkpoint mark; /* MARK_COUNT for none */
    bool is_block;
    struct shaped shaped;
};

struct reader {
    struct source *source;
    struct tokenizer tokenizer;
    struct nesting nesting;
    VEC(struct effects) effects; /* of each element in `nesting` */
    struct writer writer;
    struct regions regions;
    struct blocks blocks;
    struct targets targets;
};

static const struct effects no_effects = {.region = REGION_NONE, .mark = MARK_COUNT};

static bool is_unseen(const struct reader *reader)
{
    return reader->regions.depths[REGION_UNSEEN];
}

static void write_text(struct reader *reader, str raw, enum text_context context)
{
    if (raw.len == 0 || is_unseen(reader))
        return;
    size_t before = reader->writer.plain.len;
    str text = source_decode(reader->source, raw, context);
    writer_text(&reader->writer, source_limit_text(reader->source, text),
                end_of(text.ptr == raw.ptr ? reader->source->body : text));
    if (reader->writer.plain.len > before && reader->writer.depths[MARK_LINK] == 0)
        regions_count_prose(&reader->regions, reader->writer.plain.len - before);
}

static void finish_effects(struct reader *reader, struct effects *effects)
{
    if (effects->mark != MARK_COUNT)
        writer_end_mark(&reader->writer, effects->mark);
    if (effects->is_block)
        writer_gap(&reader->writer, GAP_PARAGRAPH);
    if (effects->shaped.shape) {
        size_t list = nesting_list(&reader->nesting);
        blocks_end(&reader->blocks, &effects->shaped, list ? &reader->effects.items[list - 1].shaped : NULL);
    }
    if (effects->region != REGION_NONE)
        regions_leave(&reader->regions, effects->region, &reader->writer);
    *effects = no_effects;
}

static void close_down_to(struct reader *reader, size_t depth)
{
    while (reader->effects.count > depth) {
        nesting_pop(&reader->nesting);
        finish_effects(reader, &reader->effects.items[--reader->effects.count]);
    }
}

/* Main content goes on to the end of the blocks inside it, because their Markdown may yet change shape. */
static void end_misnested(struct reader *reader, struct effects *effects)
{
    if (!region_is_content(effects->region))
        finish_effects(reader, effects);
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

static void start_effects(struct reader *reader, const struct token *tag, struct effects *effects)
{
    enum region region = region_of(tag, reader->tokenizer.end);
    if (tag->tag == TAG_A && is_permalink(reader, tag))
        region = REGION_UNSEEN;
    effects->is_block = region != REGION_UNSEEN && (tag->traits & TRAIT_BLOCK || region_is_content(region));
    if (effects->is_block)
        writer_gap(&reader->writer, GAP_PARAGRAPH);
    if (region != REGION_NONE)
        effects->region = regions_enter(&reader->regions, region, &reader->writer);
    if (is_unseen(reader))
        return;
    reader->blocks.tally.landmarks += region_is_content(effects->region);
    if (tag->traits & TRAIT_BLOCK)
        blocks_start(&reader->blocks, &effects->shaped,
                     reader->effects.count > 1 ? &effects[-1].shaped : NULL, tag);
    else
        effects->mark = start_inline(reader, tag);
}

/* A tag that opens no element. */
static void write_leaf(struct reader *reader, const struct token *tag)
{
    if (is_unseen(reader) || (tag->attributes && region_of(tag, reader->tokenizer.end) == REGION_UNSEEN))
        return;
    if (tag->tag == TAG_BR)
        writer_gap(&reader->writer, GAP_LINE);
    else if (tag->tag == TAG_HR)
        writer_rule(&reader->writer);
    else if (tag->tag == TAG_IMG)
        targets_write_image(&reader->targets, tag);
    else if (tag->tag == TAG_INPUT || tag->traits & TRAIT_BLOCK)
        writer_gap(&reader->writer, tag->tag == TAG_INPUT ? GAP_SPACE : GAP_PARAGRAPH);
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

static void start_element(struct reader *reader, const struct token *tag)
{
    if (tag->tag == TAG_A)
        end_element(reader, tag);
    close_down_to(reader, nesting_kept_by(&reader->nesting, tag));
    if (!opens_element(reader, tag)) {
        write_leaf(reader, tag);
        return;
    }
    VEC_PUSH(&reader->effects, no_effects);
    if (!is_unseen(reader))
        start_effects(reader, tag, VEC_LAST(&reader->effects));
    nesting_push(&reader->nesting, tag);
    if (!(tag->traits & TRAIT_UNSEEN))
        write_text(reader, tag->content, IN_RAW_TEXT);
}

void read_page_text(struct source *source)
{
    struct reader reader = {
        .source = source,
        .tokenizer = tokenizer_of(source->content, source->is_xhtml),
        .blocks = {.writer = &reader.writer, .nesting = &reader.nesting},
        .targets = {.source = source, .writer = &reader.writer},
    };
    size_t limit = EXTRACT_TEXT_LIMIT >> source->document->links.count / EXTRACT_LINKS_TO_HALVE_TEXT;
    struct token token;
    while (tokenizer_next(&reader.tokenizer, &token)) {
        if (reader.writer.markdown.len >= limit) {
            source->document->has_too_much_text = true;
            break;
        }
        write_text(&reader, token.text, IN_TEXT);
        if (token.kind == TOKEN_START_TAG)
            start_element(&reader, &token);
        else if (token.kind == TOKEN_END_TAG)
            end_element(&reader, &token);
        else if (token.kind == TOKEN_CDATA)
            write_text(&reader, token.content, IN_RAW_TEXT);
    }
    close_down_to(&reader, 0);
    writer_gap(&reader.writer, GAP_PARAGRAPH);
    regions_finish(&reader.regions, &reader.writer, source);
    blocks_release(&reader.blocks);
    writer_release(&reader.writer);
    nesting_release(&reader.nesting);
    VEC_RELEASE(&reader.effects);
}
