/* Reads pdftotext's layout, which has an element a line. It is no XML, since words keep their control
 * characters. */
#include "base/utf8.h"
#include "documents/pdf_private.h"
#include "extract/html/references.h"
#include "extract/scan.h"

enum {
    MAX_COORDINATE = 1000000,
    MIN_LENGTH_TO_TELL_DIRECTION = 4,
    MAX_LINES_TO_PASS = 64,
};

/* Takes the next quoted number. */
static float take_coordinate(str *attributes)
{
    str_next(attributes, '"');
    str number = str_next(attributes, '"');
    float sign = str_take(&number, S("-")) ? -1 : 1;
    uint64_t whole = 0, tenths = 0;
    str_to_u64(str_next(&number, '.'), &whole);
    str_to_u64(str_head(number, 1), &tenths);
    return sign * ((float)MIN(whole, MAX_COORDINATE) + (float)tenths / 10);
}

static struct pdf_line box_of(str attributes)
{
    struct pdf_line box = {0};
    box.left = take_coordinate(&attributes);
    box.top = take_coordinate(&attributes);
    box.right = take_coordinate(&attributes);
    box.bottom = take_coordinate(&attributes);
    return box;
}

static void add_word(struct pdf_layout *layout, str element)
{
    struct pdf_line word = box_of(str_next(&element, '>'));
    word.start = (uint32_t)layout->word_text.len;
    html_decode(&layout->word_text, str_trim(str_next(&element, '<')), IN_TEXT);
    word.length = (uint32_t)layout->word_text.len - word.start;
    if (word.length)
        VEC_PUSH(&layout->words, word);
}

static str text_of_word(const struct pdf_layout *layout, const struct pdf_line *word)
{
    return (str){layout->word_text.data + word->start, word->length};
}

static float gap_before(const struct pdf_line *word)
{
    return word->left - word[-1].right;
}

/* A change of font parts a word too. */
static bool follows_space(const struct pdf_line *word)
{
    float gap = gap_before(word);
    return MAX(gap, -gap) > (word->bottom - word->top) / 16;
}

static void add_line(struct pdf_layout *layout, const struct pdf_line *first, const struct pdf_line *end)
{
    struct pdf_line line = *first;
    const struct pdf_line *longest = first;
    line.start = (uint32_t)layout->text.len;
    for (const struct pdf_line *word = first; word < end; word++) {
        buf_add(&layout->text, word > first && follows_space(word) ? S(" ") : S(""));
        buf_add(&layout->text, text_of_word(layout, word));
        longest = word->length > longest->length ? word : longest;
        line.left = MIN(line.left, word->left);
        line.right = MAX(line.right, word->right);
    }
    pdf_reorder(&layout->text, line.start);
    line.length = (uint32_t)layout->text.len - line.start;
    line.words = (uint32_t)(end - first);
    line.top = longest->top;
    line.bottom = longest->bottom;
    bool is_turned =
        line.length >= MIN_LENGTH_TO_TELL_DIRECTION && line.bottom - line.top > line.right - line.left;
    line.size = is_turned ? 0 : line.bottom - line.top;
    line.first_word = first->right - first->left;
    line.page = layout->page;
    line.block = layout->block;
    VEC_PUSH(&layout->lines, line);
}

static float character_width(const struct pdf_layout *layout, const struct pdf_line *word)
{
    size_t count = 0;
    for (str text = text_of_word(layout, word); text.len; count++)
        utf8_next(&text);
    return (word->right - word->left) / (float)count;
}

/* Cells may stand so close that pdftotext joins them. A justified line has wide gaps too, but all alike. */
static bool starts_cell(const struct pdf_layout *layout, const struct pdf_line *word, float least_gap)
{
    float gap = gap_before(word), excess = gap - character_width(layout, word);
    char last = end_of(text_of_word(layout, word - 1))[-1];
    if (gap < (word->bottom - word->top) / 3 || ascii_is_among(last, ".,;?!"))
        return false;
    bool is_typewriter_space = MAX(excess, -excess) < gap / 32;
    bool is_between_numbers = ascii_is_digit(last) && ascii_is_digit(text_of_word(layout, word).ptr[0]);
    return gap > 2 * least_gap || (!is_typewriter_space && (layout->words.count == 2 || is_between_numbers));
}

static void end_line(struct pdf_layout *layout)
{
    if (!layout->words.count)
        return;
    const struct pdf_line *first = layout->words.items, *end = first + layout->words.count;
    float least_gap = MAX_COORDINATE;
    for (const struct pdf_line *word = first + 1; word < end; word++)
        if (follows_space(word))
            least_gap = MIN(least_gap, gap_before(word));
    for (const struct pdf_line *word = first + 1; word <= end; word++) {
        if (word == end || (least_gap > 0 && starts_cell(layout, word, least_gap))) {
            add_line(layout, first, word);
            first = word;
        }
    }
    layout->words.count = layout->word_text.len = 0;
}

static bool stands_under(const struct pdf_line *line, const struct pdf_line *upper)
{
    return line->page == upper->page && line->size > 0 && upper->size > 0 && line->top >= upper->bottom &&
           line->left < upper->right && upper->left < line->right;
}

/* pdftotext may read short paragraphs as a table's column, and so before a long one that stands between them.
 */
static void move_up(struct pdf_line *lines, size_t first, size_t count)
{
    size_t place = first, length = count - first;
    for (size_t i = first;
         length && i && first - i < MAX_LINES_TO_PASS && stands_under(&lines[i - 1], &lines[count - 1]); i--)
        place = i == 1 || lines[i - 2].block != lines[i - 1].block ? i - 1 : place;
    struct pdf_line passed[MAX_LINES_TO_PASS];
    if (place == first)
        return;
    memcpy(passed, lines + place, (first - place) * sizeof *lines);
    memmove(lines + place, lines + first, length * sizeof *lines);
    memcpy(lines + place + length, passed, (first - place) * sizeof *lines);
}

static void end_block(struct pdf_layout *layout)
{
    struct pdf_line *lines = layout->lines.items;
    size_t count = layout->lines.count, first = count;
    float width = 0;
    for (; first && lines[first - 1].block == layout->block; first--)
        width = MAX(width, lines[first - 1].right - lines[first - 1].left);
    for (size_t i = first + 1; i < count; i++)
        lines[i].is_wrapped =
            !pdf_is_level_with(&lines[i], &lines[i - 1]) &&
            lines[i - 1].right - lines[i - 1].left + lines[i].size + lines[i].first_word > width;
    move_up(lines, first, count);
    layout->block++;
}

static void read_element(struct pdf_layout *layout, str element)
{
    if (str_take(&element, S("<word ")))
        add_word(layout, element);
    else if (str_eq(element, S("</line>")))
        end_line(layout);
    else if (str_eq(element, S("</block>")))
        end_block(layout);
    else if (str_eq(element, S("</page>")))
        layout->page++;
}

static void read_output_line(struct pdf_layout *layout, str line)
{
    if (layout->has_begun)
        read_element(layout, str_trim(line));
    else if (str_eq(line, S("<doc>\n")))
        layout->has_begun = true;
    else
        buf_add(&layout->head, line);
}

bool pdf_layout_feed(struct pdf_layout *layout, str piece)
{
    for (size_t end; (end = str_find_char(piece, '\n')) != STR_NONE; piece = str_skip(piece, end + 1)) {
        buf_add(&layout->pending, str_head(piece, end + 1));
        read_output_line(layout, buf_str(&layout->pending));
        layout->pending.len = 0;
    }
    buf_add(&layout->pending, piece);
    layout->is_cut =
        layout->pending.len + layout->head.len + layout->word_text.len + layout->text.len > layout->room ||
        (layout->lines.count + layout->words.count) * sizeof(struct pdf_line) > 2 * layout->room;
    return !layout->is_cut;
}

void pdf_layout_release(struct pdf_layout *layout)
{
    buf_release(&layout->head);
    buf_release(&layout->text);
    buf_release(&layout->pending);
    buf_release(&layout->word_text);
    VEC_RELEASE(&layout->words);
    VEC_RELEASE(&layout->lines);
}
