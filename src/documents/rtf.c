/* Rich Text Format 1.9. The converters at hand lose its Unicode and its text boxes. */
#include "base/utf8.h"
#include "documents/readers_private.h"

enum {
    MAX_GROUP_DEPTH = 256,
    MAX_FONTS = 256,
    MAX_STYLES = 256,
    MAX_PARAMETER = 100000000,
    MAX_PENDING = 4096,
    BODY_OUTLINE_LEVEL = 9,
};

#define UNSEEN_GROUPS \
    "colortbl pict objdata fldinst listtable listoverridetable revtbl shprslt nonesttables pntext listtext " \
    "sn xe tc"
/* Any other group that starts with \* is unseen too. */
#define SEEN_OPTIONAL_GROUPS "shpinst footnote do ud annotation"
#define NOTE_GROUPS "footnote annotation header headerl headerr headerf footer footerl footerr footerf"

enum destination {
    TO_TEXT,
    TO_NOWHERE,
    TO_FONTS,
    TO_STYLES,
    TO_INFO,
    TO_TITLE,
    TO_AUTHOR,
    TO_PROPERTY, /* of a shape */
};

struct group {
    enum destination destination;
    const struct charset *charset; /* of its font; NULL for the document's */
    unsigned fallback_length;      /* of what follows a \u for older readers */
    struct style style;
    bool is_in_table, is_aside, starts_aside, is_deleted;
};

struct font {
    long number;
    const struct charset *charset;
};

struct rtf {
    struct draft *draft;
    str rest;
    struct group groups[MAX_GROUP_DEPTH], *group;
    const struct charset *charset;
    struct font fonts[MAX_FONTS];
    size_t font_count;
    long defined; /* the font or style that is being defined */
    uint8_t headings[MAX_STYLES];
    struct buf pending, decoded; /* bytes in the font's charset, and their text */
    unsigned to_skip, notes;
    uint32_t high_surrogate;
    bool is_optional, has_table;
    bool turns_off; /* the control word has the parameter 0, rather than none */
};

/* --- Text. --- */

static void add_text(struct rtf *rtf, str text)
{
    enum destination to = rtf->group->is_deleted ? TO_NOWHERE : rtf->group->destination;
    if (to == TO_TEXT)
        draft_text(rtf->draft, text);
    else if ((to == TO_TITLE || to == TO_AUTHOR) && draft_reserve(rtf->draft, text.len))
        buf_add(to == TO_TITLE ? &rtf->draft->title : &rtf->draft->author, text);
    else if (to == TO_STYLES && str_take(&text, S("heading ")) && text.len && ascii_is_digit(text.ptr[0]) &&
             rtf->defined >= 0 && rtf->defined < MAX_STYLES)
        rtf->headings[rtf->defined] = (uint8_t)(text.ptr[0] - '0');
}

static void flush(struct rtf *rtf)
{
    if (!rtf->pending.len)
        return;
    add_decoded(&rtf->decoded, rtf->group->charset ? rtf->group->charset : rtf->charset,
                buf_str(&rtf->pending));
    add_text(rtf, buf_str(&rtf->decoded));
    rtf->pending.len = rtf->decoded.len = 0;
}

static void add_byte(struct rtf *rtf, char byte)
{
    if (rtf->to_skip)
        rtf->to_skip--;
    else if (rtf->group->destination != TO_NOWHERE)
        buf_add_char(&rtf->pending, byte);
    if (rtf->pending.len > (byte == ' ' ? MAX_PENDING : rtf->draft->room))
        flush(rtf);
}

static void add_unit(struct rtf *rtf, uint16_t unit)
{
    rtf->to_skip = rtf->group->fallback_length;
    if (unit >> 10 == 0x36) {
        rtf->high_surrogate = unit;
        return;
    }
    bool is_pair = unit >> 10 == 0x37 && rtf->high_surrogate;
    utf8_add(&rtf->decoded,
             is_pair ? 0x10000 + ((rtf->high_surrogate & 0x3FF) << 10 | (unit & 0x3FFU)) : unit);
    add_text(rtf, buf_str(&rtf->decoded));
    rtf->decoded.len = rtf->high_surrogate = 0;
}

static void add_note_mark(struct rtf *rtf)
{
    if (!rtf->group->is_aside)
        rtf->notes++;
    buf_printf(&rtf->decoded, "[%u]", rtf->notes);
    add_text(rtf, buf_str(&rtf->decoded));
    rtf->decoded.len = 0;
}

/* --- Paragraphs. A table is only a run of paragraphs that say that they are in one. --- */

static void set_table(struct rtf *rtf, bool has_table)
{
    if (has_table && !rtf->has_table) {
        draft_start_table(rtf->draft);
        draft_next_cells(rtf->draft, 1);
    } else if (!has_table && rtf->has_table) {
        draft_end_table(rtf->draft);
    }
    rtf->has_table = has_table;
}

static void end_paragraph(struct rtf *rtf)
{
    if (!rtf->group->is_aside)
        set_table(rtf, rtf->group->is_in_table);
    *draft_style(rtf->draft) = rtf->group->style;
    draft_end_paragraph(rtf->draft);
}

static void next_paragraph(struct rtf *rtf)
{
    end_paragraph(rtf);
    draft_start_paragraph(rtf->draft);
}

static void start_aside(struct rtf *rtf, bool is_note)
{
    if (!rtf->group->starts_aside)
        draft_start_paragraph(rtf->draft);
    rtf->group->is_aside = rtf->group->starts_aside = true;
    rtf->group->style = (struct style){.is_note = is_note};
}

static bool read_break(struct rtf *rtf, str word)
{
    if (str_is_one_of(word, "par sect page nestcell")) {
        next_paragraph(rtf);
    } else if (str_eq(word, S("cell"))) {
        rtf->group->is_in_table = true;
        next_paragraph(rtf);
        draft_next_cells(rtf->draft, rtf->group->is_aside ? 0 : 1);
    } else if (str_eq(word, S("row")) && !rtf->group->is_aside) {
        draft_start_row(rtf->draft);
        draft_next_cells(rtf->draft, 1);
    } else if (str_is_one_of(word, NOTE_GROUPS " shptxt dptxbxtext")) {
        start_aside(rtf, str_is_one_of(word, NOTE_GROUPS));
    } else if (str_eq(word, S("chftn"))) {
        add_note_mark(rtf);
    } else {
        return false;
    }
    return true;
}

static void read_style(struct rtf *rtf, str word, long number)
{
    struct style *style = &rtf->group->style;
    if (str_eq(word, S("pard"))) {
        *style = (struct style){.is_note = style->is_note};
        rtf->group->is_in_table = false;
    } else if (str_is_one_of(word, "deleted plain")) {
        rtf->group->is_deleted = str_eq(word, S("deleted")) && !rtf->turns_off;
    } else if (str_eq(word, S("intbl"))) {
        rtf->group->is_in_table = true;
    } else if (str_eq(word, S("outlinelevel")) && number >= 0 && number < BODY_OUTLINE_LEVEL) {
        style->heading = (unsigned)number + 1;
    } else if (str_eq(word, S("s")) && number >= 0 && number < MAX_STYLES) {
        style->heading = rtf->headings[number];
    } else if (str_eq(word, S("ls"))) {
        style->list = MAX(style->list, 1);
    } else if (str_eq(word, S("ilvl")) && number > 0) {
        style->list = (unsigned)number + 1;
    }
}

/* --- Control words. --- */

static void define_font(struct rtf *rtf, long set)
{
    static const uint16_t pages[][2] = {{77, 10000}, {128, 932},  {129, 949},  {134, 936},  {136, 950},
                                        {161, 1253}, {162, 1254}, {163, 1258}, {177, 1255}, {178, 1256},
                                        {186, 1257}, {204, 1251}, {222, 874},  {238, 1250}, {0, 1252}};
    for (size_t i = 0; i < COUNT_OF(pages) && rtf->font_count < MAX_FONTS; i++)
        if (pages[i][0] == set)
            rtf->fonts[rtf->font_count++] = (struct font){rtf->defined, charset_of_code_page(pages[i][1])};
}

static void choose_font(struct rtf *rtf, long number)
{
    rtf->group->charset = NULL;
    for (size_t i = 0; i < rtf->font_count; i++)
        if (rtf->fonts[i].number == number)
            rtf->group->charset = rtf->fonts[i].charset;
}

static bool read_symbol(struct rtf *rtf, str word)
{
    static const char *const symbols[][2] = {{"line", "\n"},     {"tab", " "},      {"emspace", " "},
                                             {"enspace", " "},   {"emdash", "—"},   {"endash", "–"},
                                             {"bullet", "•"},    {"lquote", "‘"},   {"rquote", "’"},
                                             {"ldblquote", "“"}, {"rdblquote", "”"}};
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (str_eq(word, str_of(symbols[i][0]))) {
            add_text(rtf, str_of(symbols[i][1]));
            return true;
        }
    }
    return false;
}

static enum destination destination_of(const struct rtf *rtf, str word)
{
    enum destination now = rtf->group->destination;
    if (str_is_one_of(word, UNSEEN_GROUPS) ||
        (rtf->is_optional && !str_is_one_of(word, SEEN_OPTIONAL_GROUPS)))
        return TO_NOWHERE;
    if (now == TO_INFO)
        return str_eq(word, S("title")) ? TO_TITLE : str_eq(word, S("author")) ? TO_AUTHOR : now;
    if (str_eq(word, S("sp")) || str_eq(word, S("upr")))
        return TO_PROPERTY;
    if (str_eq(word, S("ud")) && rtf->group - rtf->groups > 2)
        return rtf->group[-2].destination; /* the Unicode form, in place of the rest of its \upr */
    return str_eq(word, S("fonttbl"))      ? TO_FONTS
           : str_eq(word, S("stylesheet")) ? TO_STYLES
           : str_eq(word, S("info"))       ? TO_INFO
                                           : now;
}

static void read_word(struct rtf *rtf, str word, long number)
{
    enum destination to = rtf->group->destination = destination_of(rtf, word);
    if (str_eq(word, S("u")))
        add_unit(rtf, (uint16_t)number);
    else if (str_eq(word, S("uc")))
        rtf->group->fallback_length = (unsigned)MAX(number, 0);
    else if (str_eq(word, S("ansicpg")))
        rtf->charset = charset_of_code_page((unsigned)number);
    else if ((to == TO_FONTS && str_eq(word, S("f"))) || (to == TO_STYLES && str_eq(word, S("s"))))
        rtf->defined = number;
    else if (to == TO_FONTS && str_eq(word, S("fcharset")))
        define_font(rtf, number);
    else if (str_eq(word, S("f")))
        choose_font(rtf, number);
    else if (!read_symbol(rtf, word) && to == TO_TEXT && !read_break(rtf, word))
        read_style(rtf, word, number);
}

static void take_word(struct rtf *rtf)
{
    size_t length = 0;
    while (length < rtf->rest.len && ascii_is_alpha(rtf->rest.ptr[length]))
        length++;
    str word = str_head(rtf->rest, length);
    rtf->rest = str_skip(rtf->rest, length);
    bool is_negative = rtf->rest.len > 1 && ascii_is_digit(rtf->rest.ptr[1]) && str_take(&rtf->rest, S("-"));
    bool has_number = rtf->rest.len && ascii_is_digit(rtf->rest.ptr[0]);
    long number = 0;
    for (; rtf->rest.len && ascii_is_digit(rtf->rest.ptr[0]); rtf->rest = str_skip(rtf->rest, 1))
        number = MIN(number * 10 + rtf->rest.ptr[0] - '0', MAX_PARAMETER);
    rtf->turns_off = has_number && number == 0;
    str_take(&rtf->rest, S(" "));
    flush(rtf);
    rtf->to_skip = 0;
    if (str_eq(word, S("bin")))
        rtf->rest = str_skip(rtf->rest, (size_t)number);
    else if (rtf->group->destination != TO_NOWHERE)
        read_word(rtf, word, is_negative ? -number : number);
    rtf->is_optional = false;
}

static void take_control(struct rtf *rtf)
{
    char c = rtf->rest.ptr[0];
    if (ascii_is_alpha(c)) {
        take_word(rtf);
        return;
    }
    str digits = rtf->rest = str_skip(rtf->rest, 1);
    if (c == '\'' && digits.len > 1) {
        add_byte(rtf, (char)str_escaped_byte((str){(char[]){'%', digits.ptr[0], digits.ptr[1]}, 3}));
        rtf->rest = str_skip(digits, 2);
    } else if (c == '*') {
        rtf->is_optional = true;
    } else if (ascii_is_among(c, "\r\n") && rtf->group->destination == TO_TEXT) {
        flush(rtf);
        next_paragraph(rtf);
    } else if (ascii_is_among(c, "\\{}~_")) {
        add_byte(rtf, (char)(c == '~' ? ' ' : c == '_' ? '-' : c));
    }
}

/* --- Groups. --- */

static void start_group(struct rtf *rtf)
{
    if (rtf->group == &rtf->groups[MAX_GROUP_DEPTH - 1]) {
        draft_refuse(rtf->draft, DAMAGED);
        return;
    }
    rtf->group[1] = rtf->group[0];
    rtf->group++;
    rtf->group->starts_aside = false;
}

static void end_group(struct rtf *rtf)
{
    bool is_last = rtf->group <= &rtf->groups[1];
    if (rtf->group->starts_aside || is_last)
        end_paragraph(rtf);
    if (is_last)
        rtf->rest.len = 0;
    else
        rtf->group--;
}

void read_rtf(struct draft *draft, str bytes)
{
    struct rtf rtf = {.draft = draft, .rest = str_without_bom(bytes), .groups[0].fallback_length = 1};
    rtf.group = rtf.groups;
    draft_start_paragraph(draft);
    while (rtf.rest.len && draft_is_open(draft)) {
        char c = rtf.rest.ptr[0];
        rtf.rest = str_skip(rtf.rest, 1);
        if (c == '{' || c == '}') {
            flush(&rtf);
            rtf.to_skip = 0;
            (c == '{' ? start_group : end_group)(&rtf);
        } else if (c == '\\' && rtf.rest.len) {
            take_control(&rtf);
        } else if (c != '\r' && c != '\n') {
            add_byte(&rtf, c);
        }
    }
    flush(&rtf);
    buf_release(&rtf.pending);
    buf_release(&rtf.decoded);
}
