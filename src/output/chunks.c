#include "output/chunks.h"

#include "base/map.h"
#include "output/chunk_split.h"
#include "output/markdown.h"
#include "output/text.h"

enum {
    MAX_LEVEL = 6,
    MAX_REPEATED = 1000, /* bytes of a title, a heading or an anchor, which every chunk repeats */
};

struct heading {
    unsigned level;
    str text;
    str anchor; /* its own, or else that of the nearest heading above it */
};

struct chunker {
    struct outfile *out;
    const struct url *url;
    const struct page_line *line;
    size_t size;
    const EVP_MD *sha256;

    struct heading path[MAX_LEVEL];
    size_t depth, next_anchor;
    struct section section;
    struct map counts;  /* from `members` to how many chunks have had them */
    struct buf members; /* those that the section's chunks share, and their ids are made of */
    struct buf scratch;
    struct arena arena;
};

/* --- Writing a section. --- */

static str shortened(str text)
{
    size_t length = MIN(text.len, MAX_REPEATED);
    while (length && length < text.len && (text.ptr[length] & 0xC0) == 0x80)
        length--;
    return str_head(text, length);
}

static void make_members(struct chunker *chunker)
{
    struct buf *url = &chunker->scratch, *out = &chunker->members;
    str anchor = chunker->depth ? chunker->path[chunker->depth - 1].anchor : S("");
    url->len = out->len = 0;
    buf_add(url, chunker->url->href);
    if (anchor.len && anchor.len <= MAX_REPEATED && !url_route(chunker->url).len) {
        buf_add_char(url, '#');
        url_percent_encode(url, anchor, "!$&'()*+,/:;=?@");
    }
    json_add_member(out, "url", buf_str(url));
    buf_add(out, S(",\"headings\":["));
    for (size_t i = 0; i < chunker->depth; i++) {
        if (i)
            buf_add_char(out, ',');
        json_add_string(out, chunker->path[i].text);
    }
    buf_add_char(out, ']');
}

static void add_chunk(struct chunker *chunker, uint64_t number, str text)
{
    struct buf *key = &chunker->scratch, *out = &chunker->out->pending;
    key->len = 0;
    buf_add(key, buf_str(&chunker->members));
    buf_add_u64(key, number);
    buf_add(out, S("{\"id\":\""));
    page_add_id(out, chunker->sha256, buf_str(key));
    buf_add(out, S("\",\"page_id\":\""));
    page_add_id(out, chunker->sha256, chunker->url->href);
    buf_add_char(out, '"');
    json_add_member(out, "title", shortened(chunker->line->title));
    buf_add(out, buf_str(&chunker->members));
    json_add_member(out, "text", text);
    buf_add(out, S("}\n"));
}

/* Sections with the same address and headings are told apart by their order. */
static uint64_t first_chunk_number(struct chunker *chunker)
{
    struct map_slot *slot = map_put(&chunker->counts, buf_str(&chunker->members));
    if (!slot->value)
        slot->value = ARENA_NEW(&chunker->arena, uint64_t);
    uint64_t *count = slot->value;
    return (*count)++ << 32;
}

/* A heading without text of its own needs no chunk where its subsections' chunks name it. */
static bool end_section(struct chunker *chunker, bool has_subsection, struct error *error)
{
    struct section *section = &chunker->section;
    struct chunk_split split = {.section = section, .size = chunker->size};
    bool ok = true;
    if (!has_subsection || str_trim(str_skip(buf_str(&section->text), section->heading_end)).len) {
        make_members(chunker);
        uint64_t number = first_chunk_number(chunker);
        for (str text; ok && chunk_split_next(&split, &text);) {
            add_chunk(chunker, number++, text);
            ok = outfile_drain(chunker->out, error);
        }
    }
    section->text.len = section->block_ends.count = section->heading_end = 0;
    return ok;
}

/* --- Reading the sections. --- */

static str anchor_of(struct chunker *chunker, str heading)
{
    const struct page_line *line = chunker->line;
    size_t start = (size_t)(heading.ptr - line->markdown.ptr);
    while (chunker->next_anchor < line->anchor_count && line->anchors[chunker->next_anchor].offset < start)
        chunker->next_anchor++;
    if (chunker->next_anchor < line->anchor_count &&
        line->anchors[chunker->next_anchor].offset < start + heading.len)
        return line->anchors[chunker->next_anchor].name;
    return S("");
}

/* The section holds the heading's line, and nothing else yet. */
static void enter_heading(struct chunker *chunker, unsigned level, str anchor)
{
    struct section *section = &chunker->section;
    section->heading_end = section->text.len - 1;
    while (chunker->depth && chunker->path[chunker->depth - 1].level >= level)
        chunker->depth--;
    if (!anchor.len && chunker->depth)
        anchor = chunker->path[chunker->depth - 1].anchor;
    chunker->scratch.len = 0;
    markdown_add_plain(&chunker->scratch, buf_str(&section->text));
    chunker->path[chunker->depth++] =
        (struct heading){level, arena_str(&chunker->arena, shortened(buf_str(&chunker->scratch))), anchor};
}

static void end_block(struct section *section)
{
    size_t end = section->text.len ? section->text.len - 1 : 0;
    size_t last = section->block_ends.count ? *VEC_LAST(&section->block_ends) : 0;
    if (end > last + 1)
        VEC_PUSH(&section->block_ends, end);
}

static bool add_text(struct chunker *chunker, str text, bool has_anchors, struct error *error)
{
    struct markdown_reader reader = {.rest = text};
    chunker->depth = 0;
    for (bool was_code = false; markdown_next_line(&reader); was_code = reader.is_code) {
        unsigned level = markdown_heading_level(&reader);
        bool is_deeper = !chunker->depth || level > chunker->path[chunker->depth - 1].level;
        if (level && !end_section(chunker, is_deeper, error))
            return false;
        if (reader.is_code != was_code || (!reader.is_code && !reader.line.len))
            end_block(&chunker->section);
        markdown_add_line(&chunker->section.text, &reader);
        if (level)
            enter_heading(chunker, level, has_anchors ? anchor_of(chunker, reader.line) : S(""));
    }
    return end_section(chunker, false, error);
}

bool chunks_write(struct outfile *out, const struct url *url, const struct page_line *line, size_t size,
                  const EVP_MD *sha256, struct error *error)
{
    struct chunker chunker = {.out = out, .url = url, .line = line, .size = size, .sha256 = sha256};
    bool ok =
        add_text(&chunker, line->markdown, true, error) && add_text(&chunker, line->comments, false, error);
    buf_release(&chunker.section.text);
    VEC_RELEASE(&chunker.section.block_ends);
    map_release(&chunker.counts);
    buf_release(&chunker.members);
    buf_release(&chunker.scratch);
    arena_release(&chunker.arena);
    return ok;
}
