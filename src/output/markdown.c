#include "output/markdown.h"

enum {
    MIN_FENCE = 3,
    MAX_HEADING_LEVEL = 6,
    MAX_PARENTHESES = 8,
};

static size_t count_leading(str text, const char *characters)
{
    size_t count = 0;
    while (count < text.len && ascii_is_among(text.ptr[count], characters))
        count++;
    return count;
}

/* --- Lines. --- */

/* A fence may stand in a list or a quotation. */
static str opening_fence(str line)
{
    line = str_skip(line, count_leading(line, " >-*+.0123456789"));
    str fence = str_head(line, count_leading(line, "`"));
    return fence.len >= MIN_FENCE && str_find_char(str_skip(line, fence.len), '`') == STR_NONE ? fence
                                                                                               : S("");
}

static bool closes_fence(str line, str fence)
{
    line = str_trim(str_skip(line, count_leading(line, " >")));
    return line.len >= fence.len && count_leading(line, "`") == line.len;
}

bool markdown_next_line(struct markdown_reader *reader)
{
    if (!reader->rest.len)
        return false;
    reader->line = str_next(&reader->rest, '\n');
    bool was_open = reader->fence.len > 0;
    if (!was_open)
        reader->fence = opening_fence(reader->line);
    else if (closes_fence(reader->line, reader->fence))
        reader->fence = S("");
    reader->is_code = was_open || reader->fence.len;
    return true;
}

unsigned markdown_heading_level(const struct markdown_reader *reader)
{
    size_t level = reader->is_code ? 0 : count_leading(reader->line, "#");
    return level <= MAX_HEADING_LEVEL && str_starts(str_skip(reader->line, level), S(" ")) ? (unsigned)level
                                                                                           : 0;
}

/* --- Inline markup. --- */

/* Of the code span that `text` starts with, or of its backticks alone if nothing closes them. */
static size_t code_span_length(str text)
{
    size_t opening = count_leading(text, "`");
    for (str rest = str_skip(text, opening); (rest = str_skip(rest, str_find_char(rest, '`'))).len;) {
        size_t run = count_leading(rest, "`");
        rest = str_skip(rest, run);
        if (run == opening)
            return text.len - rest.len;
    }
    return opening;
}

/* Of the "](target)" that `text` starts with, or 0. */
static size_t target_length(str text)
{
    if (!str_starts(text, S("](")))
        return 0;
    for (size_t i = 2, depth = 1; i < text.len && text.ptr[i] != ' ' && depth <= MAX_PARENTHESES; i++) {
        if (text.ptr[i] == '\\')
            i++;
        else if (text.ptr[i] == '(')
            depth++;
        else if (text.ptr[i] == ')' && --depth == 0)
            return i + 1;
    }
    return 0;
}

/* Of what is copied as it is: an escape, a code span, or the text up to the next markup. */
static size_t literal_length(str text)
{
    if (text.ptr[0] == '\\')
        return 2;
    if (text.ptr[0] == '`')
        return code_span_length(text);
    static const bool is_markup[256] = {
        ['\\'] = true, ['`'] = true, ['['] = true, [']'] = true, ['!'] = true};
    size_t length = 1;
    while (length < text.len && !is_markup[(unsigned char)text.ptr[length]])
        length++;
    return length;
}

static void remove_bracket(struct buf *out, size_t offset)
{
    size_t length = out->data[offset] == '!' ? 2 : 1;
    memmove(out->data + offset, out->data + offset + length, out->len - offset - length);
    out->len -= length;
}

static void add_without_targets(struct buf *out, str text)
{
    size_t inner = STR_NONE, outer = STR_NONE; /* the open brackets in `out`; an image may be in a link */
    while (text.len) {
        size_t length = str_starts(text, S("![")) ? 2 : literal_length(text), target = 0;
        if (text.ptr[0] == '[' || str_starts(text, S("!["))) {
            outer = inner;
            inner = out->len;
        } else if (text.ptr[0] == ']' && inner != STR_NONE) {
            if ((target = target_length(text)))
                remove_bracket(out, inner);
            inner = outer;
            outer = STR_NONE;
        }
        if (!target)
            buf_add(out, str_head(text, length));
        text = str_skip(text, target ? target : length);
    }
}

void markdown_add_line(struct buf *out, const struct markdown_reader *reader)
{
    if (reader->is_code)
        buf_add(out, reader->line);
    else
        add_without_targets(out, reader->line);
    buf_add_char(out, '\n');
}

static void add_plain_word(struct buf *out, str word)
{
    for (size_t i = 0; i < word.len; i++) {
        if (word.ptr[i] == '\\' && i + 1 < word.len &&
            ascii_is_among(word.ptr[i + 1], "\\`*_~[]()<>&#+-.|=:!"))
            buf_add_char(out, word.ptr[++i]);
        else if (word.ptr[i] != '*' && word.ptr[i] != '`')
            buf_add_char(out, word.ptr[i]);
    }
}

void markdown_add_plain(struct buf *out, str text)
{
    size_t start = out->len;
    for (str word; (word = str_next_word(&text)).len;) {
        if (count_leading(word, "#|`") == word.len ||
            (word.len > 2 && count_leading(word, "|-:") == word.len))
            continue;
        if (out->len > start)
            buf_add_char(out, ' ');
        add_plain_word(out, word);
    }
}
