#include "output/safe_name.h"

#include <unicase.h>
#include <unictype.h>
#include <uninorm.h>

#include "base/utf8.h"

enum {
    PLAIN = 0,
    UPPER = NAME_AMBIGUOUS,
    QUOTE = NAME_UNSAFE_IN_LINK,
    OTHER = 1 << 2, /* not kept as it is */
    FIRST_JAMO = 0x1100,
    LAST_JAMO = 0x11FF,
};

/* clang-format off */
static const uint8_t classes[128] = {
    OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER,
    OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER,
    /*     !      "      #      $      %      &      '      (      )      *      +      ,      -      .      /  */
    OTHER, PLAIN, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, QUOTE, QUOTE, OTHER, PLAIN, QUOTE, PLAIN, PLAIN, OTHER,
    /* 0 to 9                                                             :      ;      <      =      >      ?  */
    PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, OTHER, OTHER, OTHER, QUOTE, OTHER, OTHER,
    /* @   A to O */
    PLAIN, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER,
    /* P to Z                                                                    [      \      ]      ^      _  */
    UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, UPPER, OTHER, OTHER, OTHER, OTHER, PLAIN,
    /* `   a to o */
    OTHER, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN,
    /* p to z                                                                    {      |      }      ~         */
    PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, OTHER, OTHER, OTHER, OTHER, OTHER,
};
/* clang-format on */

/* Takes one character, which may be several escapes. */
static uint32_t take_character(str *rest)
{
    char bytes[4];
    size_t count = 0;
    for (int byte; count < sizeof bytes && (byte = str_escaped_byte(str_skip(*rest, 3 * count))) >= 0;)
        bytes[count++] = (char)byte;
    if (!count)
        return utf8_next(rest);
    str decoded = {bytes, count};
    uint32_t character = utf8_next(&decoded);
    *rest = str_skip(*rest, 3 * (count - decoded.len));
    return character;
}

/* Whether no other such letter equals it on a file system that ignores case and Unicode normalisation. */
static bool is_distinct_letter(uint32_t character)
{
    ucs4_t parts[UC_DECOMPOSITION_MAX_LENGTH];
    return uc_is_general_category_withtable(character, UC_CATEGORY_MASK_Ll | UC_CATEGORY_MASK_Lo) &&
           uc_tolower(uc_toupper(character)) == character &&
           !uc_is_property_changes_when_casefolded(character) &&
           uc_canonical_decomposition(character, parts) != 1 &&
           (character < FIRST_JAMO || character > LAST_JAMO);
}

static bool is_kept(uint32_t character)
{
    if (character < COUNT_OF(classes))
        return character == ' ' || classes[character] != OTHER;
    return character != UTF8_REPLACEMENT &&
           !uc_is_general_category_withtable(character, UC_CATEGORY_MASK_C | UC_CATEGORY_MASK_Z);
}

/* Whether it is written as a browser would write that character. */
static bool is_usual_escape(str escape, uint32_t character)
{
    for (size_t i = 0; i < escape.len; i++)
        if (escape.ptr[i] >= 'a')
            return false;
    return character == ' ' || (character >= COUNT_OF(classes) && is_distinct_letter(character));
}

static unsigned add_safe_character(struct buf *out, str *rest)
{
    const char *start = rest->ptr;
    uint32_t character = take_character(rest);
    if (!is_kept(character)) {
        buf_add_char(out, '_');
        return NAME_AMBIGUOUS;
    }
    utf8_add(out, character);
    if (*start != '%')
        return classes[*start & 0x7F];
    bool is_usual = is_usual_escape(str_between(start, rest->ptr), character);
    return NAME_UNSAFE_IN_LINK | (is_usual ? 0 : NAME_AMBIGUOUS);
}

static unsigned add_slowly(struct buf *out, str part, size_t limit)
{
    unsigned flags = 0;
    for (size_t end = out->len + limit; part.len;) {
        size_t before = out->len;
        flags |= add_safe_character(out, &part);
        if (out->len > end) {
            out->len = before;
            return flags | NAME_AMBIGUOUS;
        }
    }
    return flags;
}

unsigned safe_name_add_middle(struct buf *out, str part, size_t limit)
{
    unsigned flags = 0;
    for (size_t i = 0; i < part.len; i++)
        flags |= classes[part.ptr[i] & 0x7F];
    if (flags & OTHER || part.len > limit)
        return add_slowly(out, part, limit);
    buf_add(out, part);
    return flags;
}

/* Windows takes "nul", "NUL.html" and "com1 .png" for devices. */
static bool is_device(str name)
{
    if (name.len < 3)
        return false;
    str word = str_head(name, 3);
    str rest = str_skip(name, 3);
    if (rest.len && ascii_is_alpha(rest.ptr[0]))
        return false;
    if (str_eq_nocase(word, S("com")) || str_eq_nocase(word, S("lpt"))) {
        if (rest.len && ascii_is_digit(rest.ptr[0]))
            rest = str_skip(rest, 1);
        else if (!str_take(&rest, S("¹")) && !str_take(&rest, S("²")) && !str_take(&rest, S("³")))
            return false;
    } else if (!str_eq_nocase(word, S("con")) && !str_eq_nocase(word, S("prn")) &&
               !str_eq_nocase(word, S("aux")) && !str_eq_nocase(word, S("nul"))) {
        return false;
    }
    return !rest.len || rest.ptr[0] == '.' || rest.ptr[0] == ' ';
}

/* Windows drops these from the end of a name, and a dot at the start hides it. */
static unsigned fix_edge(char *edge)
{
    if (*edge != '.' && *edge != ' ')
        return 0;
    *edge = '_';
    return NAME_AMBIGUOUS;
}

unsigned safe_name_add(struct buf *out, str part, size_t limit)
{
    size_t start = out->len;
    if (part.len > 1 && str_take(&part, S("~"))) /* a tag never comes first, and paths such as /~alice do */
        buf_add_char(out, '~');
    unsigned flags = safe_name_add_middle(out, part, limit);
    if (out->len == start || is_device(str_skip(buf_str(out), start))) {
        buf_add_char(out, '_');
        memmove(out->data + start + 1, out->data + start, out->len - 1 - start);
        out->data[start] = '_';
        flags |= NAME_AMBIGUOUS;
    }
    return flags | fix_edge(out->data + start) | fix_edge(out->data + out->len - 1);
}
