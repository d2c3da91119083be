#include "extract/text/writer.h"

#include "extract/scan.h"
#include "extract/text/escape.h"

#define SET_OF(mark) (1U << (mark))

static const str openers[MARK_COUNT] = {S_INIT("["), S_INIT("**"), S_INIT("*"), S_INIT("~~"), S_INIT("`")};

static char byte_before(const struct writer *writer, size_t offset)
{
    return (char)(offset ? writer->markdown.data[offset - 1] : '\n');
}

static str text_inside(const struct writer *writer, enum checkpoint mark)
{
    return str_skip(buf_str(&writer->markdown), writer->starts[mark]);
}

static void remove_opener(struct writer *writer, enum checkpoint mark)
{
    str inside = text_inside(writer, mark);
    memmove(writer->markdown.data + writer->starts[mark] - openers[mark].len, inside.ptr, inside.len);
    writer->markdown.len -= openers[mark].len;
}

/* For example, the commas in a list of links that is set as code. */
static bool is_punctuation_after_link(const struct writer *writer)
{
    str inside = text_inside(writer, MARK_CODE);
    return byte_before(writer, writer->starts[MARK_CODE] - 1) == ')' && inside.len <= 2 &&
           str_is_one_of(inside, ", . ( ) () ),");
}

static void close_code(struct writer *writer)
{
    struct buf *out = &writer->markdown;
    if (is_punctuation_after_link(writer)) {
        remove_opener(writer, MARK_CODE);
        return;
    }
    size_t backticks = longest_backtick_run(text_inside(writer, MARK_CODE));
    if (backticks) {
        insert_repeated(out, writer->starts[MARK_CODE], ' ', 1);
        insert_repeated(out, writer->starts[MARK_CODE], '`', backticks);
        buf_add_char(out, ' ');
        insert_repeated(out, out->len, '`', backticks);
    }
    buf_add_char(out, '`');
}

/* Markdown sees no delimiter between punctuation inside and a letter outside, and would show the stars. */
static bool can_delimit(char inside, char outside)
{
    return !is_punctuation(inside) || is_punctuation(outside) || ascii_is_space(outside);
}

static void close_emphasis(struct writer *writer, enum checkpoint mark, char next)
{
    str inside = text_inside(writer, mark);
    if (can_delimit(inside.ptr[0], byte_before(writer, writer->starts[mark] - openers[mark].len)) &&
        can_delimit(byte_before(writer, writer->markdown.len), next))
        buf_add(&writer->markdown, openers[mark]);
    else
        remove_opener(writer, mark);
}

static void close_link(struct writer *writer)
{
    buf_add(&writer->markdown, S("]("));
    buf_add(&writer->markdown, buf_str(&writer->destination));
    buf_add_char(&writer->markdown, ')');
    /* A link around several paragraphs is written once. */
    writer->wanted &= ~SET_OF(MARK_LINK);
}

/* Closes `outermost` and the marks inside it. `next` is the character that will follow. */
static void close_marks(struct writer *writer, enum checkpoint outermost, char next)
{
    while (writer->open >> outermost) {
        enum checkpoint mark = 31 - __builtin_clz(writer->open);
        writer->open &= ~SET_OF(mark);
        if (mark == MARK_LINK)
            close_link(writer);
        else if (mark == MARK_CODE)
            close_code(writer);
        else
            close_emphasis(writer, mark, next);
    }
}

static void open_marks(struct writer *writer, unsigned marks)
{
    struct buf *out = &writer->markdown;
    if (marks & SET_OF(MARK_LINK) && byte_before(writer, out->len) == '!')
        insert_repeated(out, out->len - 1, '\\', 1);
    writer->open |= marks;
    for (; marks; marks &= marks - 1) {
        enum checkpoint mark = __builtin_ctz(marks);
        buf_add(out, openers[mark]);
        writer->starts[mark] = out->len;
    }
}

static void write_gap(struct writer *writer)
{
    static const str gaps[] = {S_INIT(""), S_INIT(" "), S_INIT("  \n"), S_INIT("\n\n")};
    if (writer->markdown.len)
        buf_add(&writer->markdown, gaps[writer->gap]);
    if (writer->plain.len)
        buf_add_char(&writer->plain, writer->gap == GAP_SPACE ? ' ' : '\n');
    writer->gap = GAP_NONE;
}

/* Writes what was noted, before content that starts with `next` and takes only the `allowed` marks. */
ALWAYS_INLINE void catch_up(struct writer *writer, char next, unsigned allowed)
{
    if (writer->is_one_line)
        allowed &= SET_OF(MARK_LINK) | SET_OF(MARK_CODE);
    unsigned wanted = writer->wanted & allowed;
    if (wanted != writer->open)
        close_marks(writer, __builtin_ctz(wanted ^ writer->open),
                    (char)(writer->gap || wanted & ~writer->open ? ' ' : next));
    if (writer->gap)
        write_gap(writer);
    if (!writer->has_line)
        writer->line_start = writer->markdown.len;
    writer->has_line = true;
    if (wanted != writer->open)
        open_marks(writer, wanted & ~writer->open);
}

static void end_line(struct writer *writer)
{
    close_marks(writer, MARK_LINK, '\n');
    size_t offset = line_escape_offset(str_skip(buf_str(&writer->markdown), writer->line_start));
    if (offset != STR_NONE)
        insert_repeated(&writer->markdown, writer->line_start + offset, '\\', 1);
    writer->has_line = false;
}

static void note_space(struct writer *writer)
{
    if (writer->open & ~writer->wanted & SET_OF(MARK_CODE))
        close_marks(writer, MARK_CODE, ' ');
    if (writer->has_line)
        writer->gap = GAP_SPACE;
}

static void write_verbatim(struct writer *writer, str text)
{
    if (writer->gap)
        write_gap(writer);
    buf_add(&writer->markdown, text);
    buf_add(&writer->plain, text);
}

void writer_gap(struct writer *writer, enum gap gap)
{
    if (writer->is_verbatim) {
        if (gap == GAP_LINE || (gap == GAP_PARAGRAPH && byte_before(writer, writer->markdown.len) != '\n'))
            write_verbatim(writer, S("\n"));
    } else if (gap == GAP_SPACE || writer->is_one_line) {
        note_space(writer);
    } else if (writer->has_line) {
        end_line(writer);
        writer->gap = gap;
    } else {
        writer->gap = GAP_PARAGRAPH;
    }
}

void writer_end_mode(struct writer *writer)
{
    close_marks(writer, MARK_LINK, '\n');
    writer->is_one_line = writer->is_verbatim = writer->has_line = false;
    writer->gap = GAP_PARAGRAPH;
}

/* The length of the white space or control character that starts `text`, or 0. */
ALWAYS_INLINE size_t space_length(str text)
{
    uint8_t first = text.ptr[0];
    if (first != 0xC2)
        return first <= ' ';
    return (uint8_t)text.ptr[1] <= 0xA0 ? 2 : 0;
}

/* Soft hyphens and zero-width spaces would only keep words from being found. */
ALWAYS_INLINE size_t invisible_length(str text)
{
    if ((uint8_t)text.ptr[0] < 0xC2)
        return 0;
    return str_starts(text, S("\xC2\xAD")) ? 2 : str_starts(text, S("\xE2\x80\x8B")) ? 3 : 0;
}

/* How much of `text`, whose first byte is already handled, can be copied as it is. */
ALWAYS_INLINE size_t ordinary_length(str text, const char *readable_end)
{
    size_t length = 1;
    for (unsigned index = BLOCK_SIZE; index == BLOCK_SIZE && length < text.len; length += index) {
        block bytes = block_load(text.ptr + length, readable_end, 0);
        block previous = block_load(text.ptr + length - 1, readable_end, 0);
        index = block_first((bytes < ' ') | ((bytes == ' ') & (previous == ' ')) |
                            block_in_range(bytes, '[', '`') | (bytes == '*') | (bytes == '<') |
                            (bytes == '&') | (bytes == '~') | (previous == ']') | ((bytes | 0x20) == 0xE2));
    }
    length = MIN(length, text.len);
    return text.ptr[length - 1] == ' ' ? length - 1 : length;
}

static size_t write_words(struct writer *writer, str text, const char *readable_end)
{
    catch_up(writer, text.ptr[0], ~0U);
    if (!ascii_is_alnum(text.ptr[0]) && !(writer->open & SET_OF(MARK_CODE)) &&
        needs_escape(byte_before(writer, writer->markdown.len), text, writer->open & SET_OF(MARK_LINK)))
        buf_add_char(&writer->markdown, '\\');
    str words = {text.ptr, ordinary_length(text, readable_end)};
    buf_add(&writer->markdown, words);
    buf_add(&writer->plain, words);
    return words.len;
}

void writer_text(struct writer *writer, str text, const char *readable_end)
{
    if (writer->is_verbatim) {
        write_verbatim(writer, text);
        return;
    }
    while (text.len) {
        size_t length = space_length(text);
        if (length)
            note_space(writer);
        else if ((length = invisible_length(text)) == 0)
            length = write_words(writer, text, readable_end);
        text = str_skip(text, length);
    }
}

void writer_rule(struct writer *writer)
{
    writer_gap(writer, GAP_PARAGRAPH);
    if (writer->is_verbatim || writer->is_one_line || writer->markdown.len == 0)
        return;
    if (!str_ends(buf_str(&writer->markdown), S("\n\n---")))
        buf_add(&writer->markdown, S("\n\n---"));
}

void writer_image(struct writer *writer, str description, str url)
{
    if (writer->is_verbatim)
        return;
    struct buf *out = &writer->markdown;
    catch_up(writer, '!', ~SET_OF(MARK_CODE));
    buf_add(out, S("!["));
    for (str rest = description; rest.len; rest = str_skip(rest, 1)) {
        if (needs_escape(byte_before(writer, out->len), rest, true))
            buf_add_char(out, '\\');
        buf_add_char(out, rest.ptr[0]);
    }
    buf_add(out, S("]("));
    add_destination(out, url);
    buf_add_char(out, ')');
}

void writer_start_mark(struct writer *writer, enum checkpoint mark)
{
    writer->depths[mark]++;
    writer->wanted |= SET_OF(mark);
}

void writer_end_mark(struct writer *writer, enum checkpoint mark)
{
    if (mark == MARK_LINK && writer->open & SET_OF(MARK_LINK))
        close_marks(writer, MARK_LINK, ']');
    if (--writer->depths[mark] == 0 || mark == MARK_LINK)
        writer->wanted &= ~SET_OF(mark);
}

void writer_start_link(struct writer *writer, str url, str fragment)
{
    if (writer->open & SET_OF(MARK_LINK))
        close_marks(writer, MARK_LINK, ']');
    writer->destination.len = 0;
    add_destination(&writer->destination, url);
    add_destination(&writer->destination, fragment);
    writer_start_mark(writer, MARK_LINK);
}

void writer_release(struct writer *writer)
{
    buf_release(&writer->markdown);
    buf_release(&writer->plain);
    buf_release(&writer->destination);
}
