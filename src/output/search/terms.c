#include "output/search/terms.h"

#include <unicase.h>
#include <unictype.h>
#include <uninorm.h>

#include "base/hash.h"
#include "base/utf8.h"

struct range {
    uint32_t first, last;
};

static const struct range unspaced_scripts[] = {
    {0x0E00, 0x0FFF},   /* Thai, Lao, Tibetan */
    {0x1000, 0x109F},   /* Myanmar */
    {0x1100, 0x115F},   /* the start of a Hangul syllable: Korean joins particles to its words */
    {0x1780, 0x17FF},   /* Khmer */
    {0x2E80, 0xA4CF},   /* Han, kana, Bopomofo, Yi */
    {0x20000, 0x3FFFF}, /* Han */
};

/* Marks that writers may leave out. Those of other scripts, such as Indic vowels, tell words apart. */
static const struct range accents[] = {
    {0x0300, 0x036F}, {0x0591, 0x05C7}, {0x0610, 0x061A}, {0x064B, 0x065F},
    {0x0670, 0x0670}, {0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF},
};

static const struct range hangul_continuations[] = {{0x1160, 0x11FF}};

/* Letters that Unicode does not decompose. */
static const struct {
    uint32_t letter;
    const char *plain;
} plain_letters[] = {
    {0xDF, "ss"}, {0xE6, "ae"}, {0xF8, "o"},   {0x111, "d"},
    {0x127, "h"}, {0x142, "l"}, {0x153, "oe"}, {0x640, ""}, /* the Arabic tatweel only stretches a word */
};

#define IS_IN(ranges, c) is_in(ranges, COUNT_OF(ranges), c)

static bool is_in(const struct range *ranges, size_t count, uint32_t c)
{
    for (size_t i = 0; i < count && c >= ranges[i].first; i++)
        if (c <= ranges[i].last)
            return true;
    return false;
}

struct splitter {
    term_visitor *visit;
    void *context;
    bool is_stopped;
    struct buf term;
    bool is_unspaced;  /* only marks may be added to the term */
    size_t start, end; /* of the term */
    size_t offset;     /* of the current character */
};

static void end_term(struct splitter *splitter)
{
    if (splitter->term.len && !splitter->is_stopped)
        splitter->is_stopped =
            !splitter->visit(splitter->context, buf_str(&splitter->term), splitter->start, splitter->end);
    splitter->term.len = 0;
}

static void begin_letter(struct splitter *splitter, bool is_unspaced)
{
    if (is_unspaced || splitter->is_unspaced)
        end_term(splitter);
    if (!splitter->term.len)
        splitter->start = splitter->offset;
    splitter->is_unspaced = is_unspaced;
}

static void add_letter(struct splitter *splitter, uint32_t c)
{
    begin_letter(splitter, IS_IN(unspaced_scripts, c));
    c = uc_tolower(uc_toupper(c));
    for (size_t i = 0; i < COUNT_OF(plain_letters); i++) {
        if (c == plain_letters[i].letter) {
            buf_add(&splitter->term, str_of(plain_letters[i].plain));
            return;
        }
    }
    utf8_add(&splitter->term, c);
}

/* NOLINTNEXTLINE(misc-no-recursion): Unicode's decompositions are a few levels deep */
static void add_character(struct splitter *splitter, uint32_t c)
{
    ucs4_t parts[UC_DECOMPOSITION_MAX_LENGTH];
    int tag = 0;
    if (uc_is_property_default_ignorable_code_point(c) && c != 0x200B) /* the zero-width space parts words */
        return;
    if (!uc_is_general_category_withtable(c, UC_CATEGORY_MASK_L | UC_CATEGORY_MASK_M | UC_CATEGORY_MASK_N)) {
        end_term(splitter);
        return;
    }
    int count = uc_decomposition(c, &tag, parts);
    for (int i = 0; i < count; i++)
        add_character(splitter, parts[i]);
    if (count > 0)
        return;
    if (!uc_is_general_category_withtable(c, UC_CATEGORY_MASK_M) && !IS_IN(hangul_continuations, c))
        add_letter(splitter, c);
    else if (splitter->term.len && !IS_IN(accents, c))
        utf8_add(&splitter->term, c);
}

static void take_ascii_word(struct splitter *splitter, str *rest)
{
    size_t length = 0;
    begin_letter(splitter, false);
    while (length < rest->len && ascii_is_alnum(rest->ptr[length]))
        buf_add_char(&splitter->term, ascii_lower(rest->ptr[length++]));
    *rest = str_skip(*rest, length);
}

void terms_split(str text, term_visitor *visit, void *context)
{
    struct splitter splitter = {.visit = visit, .context = context};
    for (str rest = text; rest.len && !splitter.is_stopped;) {
        splitter.offset = splitter.end;
        if (ascii_is_alnum(rest.ptr[0])) {
            take_ascii_word(&splitter, &rest);
        } else if ((unsigned char)rest.ptr[0] < 0x80) {
            end_term(&splitter);
            rest = str_skip(rest, 1);
        } else {
            add_character(&splitter, utf8_next(&rest));
        }
        splitter.end = text.len - rest.len;
    }
    end_term(&splitter);
    buf_release(&splitter.term);
}

static bool hash_term(void *context, str term, size_t start, size_t end)
{
    (void)start, (void)end;
    uint64_t *hash = context;
    *hash = hash64(term, *hash);
    return true;
}

uint64_t terms_hash(str text)
{
    uint64_t hash = 0;
    terms_split(text, hash_term, &hash);
    return hash;
}
