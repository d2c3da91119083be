#include "output/chunk_split.h"

#include <unictype.h>

#include "base/utf8.h"

/* The first `count` characters. */
static str head_of(str text, size_t count)
{
    if (text.len <= count)
        return text;
    str rest = text;
    for (; count && rest.len; count--)
        utf8_next(&rest);
    return str_head(text, text.len - rest.len);
}

static str trim_end(str text)
{
    while (text.len && ascii_is_space(text.ptr[text.len - 1]))
        text.len--;
    return text;
}

enum break_quality {
    BREAK_NONE,
    BREAK_CHARACTER,
    BREAK_WORD,
    BREAK_SENTENCE,
    BREAK_LINE,
};

static enum break_quality break_between(uint32_t before, uint32_t after)
{
    if (after == '\n')
        return BREAK_LINE;
    if (uc_is_property_sentence_terminal(before) && (after == ' ' || before > 0x7F))
        return BREAK_SENTENCE;
    if (after == ' ')
        return BREAK_WORD;
    bool is_joined = uc_is_general_category(after, UC_MARK) || uc_is_property_join_control(after) ||
                     uc_is_property_join_control(before);
    return is_joined ? BREAK_NONE : BREAK_CHARACTER;
}

/* The last of the best breaks within `limit` bytes. One in the first quarter would leave too little. */
static size_t best_break(str text, size_t limit)
{
    enum break_quality best = BREAK_NONE;
    size_t length = limit;
    str rest = text;
    for (uint32_t before = utf8_next(&rest); rest.len && text.len - rest.len <= limit;) {
        size_t offset = text.len - rest.len;
        uint32_t after = utf8_next(&rest);
        enum break_quality quality = offset > limit / 4 ? break_between(before, after) : BREAK_NONE;
        if (quality >= best) {
            best = quality;
            length = offset;
        }
        before = after;
    }
    return length;
}

/* Whether the block that starts at `offset`, and ends at the split's next block end, fits a chunk. */
static bool next_block_fits(const struct chunk_split *split, size_t offset)
{
    const struct section *section = split->section;
    size_t end = split->block < section->block_ends.count ? section->block_ends.items[split->block]
                                                          : section->text.len;
    str block = str_trim(str_skip(str_head(buf_str(&section->text), end), offset));
    return head_of(block, split->size).len == block.len;
}

static size_t chunk_length(struct chunk_split *split, str rest)
{
    const struct section *section = split->section;
    size_t limit = head_of(rest, split->size).len, end = 0;
    if (limit == rest.len)
        return limit;
    while (split->block < section->block_ends.count &&
           section->block_ends.items[split->block] <= split->offset + limit)
        end = section->block_ends.items[split->block++];
    /* A heading stays with a block that must be cut anyway. */
    if (end > split->offset && (end > section->heading_end || next_block_fits(split, end)))
        return end - split->offset;
    return best_break(rest, limit);
}

bool chunk_split_next(struct chunk_split *split, str *chunk)
{
    str text = trim_end(buf_str(&split->section->text));
    for (*chunk = S(""); !chunk->len && split->offset < text.len;) {
        str rest = str_skip(text, split->offset);
        bool is_gap = rest.ptr[0] == '\n' || (rest.ptr[0] == ' ' && split->offset && rest.ptr[-1] != '\n');
        size_t length = is_gap ? 1 : chunk_length(split, rest);
        *chunk = trim_end(str_head(rest, length));
        split->offset += length;
    }
    return chunk->len > 0;
}
