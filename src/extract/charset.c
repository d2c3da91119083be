#include "extract/charset.h"

#include <errno.h>

#include "base/utf8.h"
#include "extract/scan.h"

#define ISO_8859(part, labels) \
    { \
        "ISO-8859-" #part, "ISO-8859-" #part, "iso8859-" #part " iso8859" #part " " labels, false \
    }
#define WINDOWS(page, labels) \
    { \
        "windows-" #page, "CP" #page, "cp" #page " x-cp" #page labels, false \
    }

/* Section 4.2, without the "replacement" encoding, which has no text to give. */
static const struct charset charsets[] = {
    {"UTF-8", "UTF-8", "utf8 unicode-1-1-utf-8 unicode11utf8 unicode20utf8 x-unicode20utf8", false},
    WINDOWS(1252,
            " iso-8859-1 latin1 us-ascii ascii ansi_x3.4-1968 cp819 csisolatin1 ibm819 iso-ir-100 iso8859-1"
            " iso88591 iso_8859-1 iso_8859-1:1987 l1 x-user-defined"),
    {"UTF-16LE", "UTF-16LE", "utf-16 csunicode iso-10646-ucs-2 ucs-2 unicode unicodefeff", true},
    {"UTF-16BE", "UTF-16BE", "unicodefffe", true},
    {"Shift_JIS", "CP932", "csshiftjis ms932 ms_kanji shift-jis sjis windows-31j x-sjis", false},
    {"EUC-JP", "EUC-JP-MS", "cseucpkdfmtjapanese x-euc-jp", false},
    {"ISO-2022-JP", "ISO-2022-JP", "csiso2022jp", true},
    {"GBK", "GB18030", "chinese csgb2312 csiso58gb231280 gb2312 gb_2312 gb_2312-80 iso-ir-58 x-gbk", false},
    {"gb18030", "GB18030", "", false},
    {"Big5", "BIG5-HKSCS", "big5-hkscs cn-big5 csbig5 x-x-big5", false},
    {"EUC-KR", "CP949",
     "cseuckr csksc56011987 iso-ir-149 korean ks_c_5601-1987 ks_c_5601-1989 ksc5601 ksc_5601 windows-949",
     false},
    WINDOWS(1250, ""),
    WINDOWS(1251, ""),
    WINDOWS(1253, ""),
    WINDOWS(1254,
            " csisolatin5 iso-8859-9 iso-ir-148 iso8859-9 iso88599 iso_8859-9 iso_8859-9:1989 l5 latin5"),
    WINDOWS(1255, ""),
    WINDOWS(1256, ""),
    WINDOWS(1257, ""),
    WINDOWS(1258, ""),
    {"windows-874", "CP874", "dos-874 iso-8859-11 iso8859-11 iso885911 tis-620", false},
    ISO_8859(2, "csisolatin2 iso-ir-101 iso_8859-2 iso_8859-2:1987 l2 latin2"),
    ISO_8859(3, "csisolatin3 iso-ir-109 iso_8859-3 iso_8859-3:1988 l3 latin3"),
    ISO_8859(4, "csisolatin4 iso-ir-110 iso_8859-4 iso_8859-4:1988 l4 latin4"),
    ISO_8859(5, "csisolatincyrillic cyrillic iso-ir-144 iso_8859-5 iso_8859-5:1988"),
    ISO_8859(6, "arabic asmo-708 csiso88596e csiso88596i csisolatinarabic ecma-114 iso-8859-6-e iso-8859-6-i"
                " iso-ir-127 iso_8859-6 iso_8859-6:1987"),
    ISO_8859(
        7,
        "csisolatingreek ecma-118 elot_928 greek greek8 iso-ir-126 iso_8859-7 iso_8859-7:1987 sun_eu_greek"),
    ISO_8859(8,
             "csiso88598e csisolatinhebrew hebrew iso-8859-8-e iso-ir-138 iso_8859-8 iso_8859-8:1988 visual"),
    {"ISO-8859-8-I", "ISO-8859-8", "csiso88598i logical", false},
    ISO_8859(10, "csisolatin6 iso-ir-157 l6 latin6"),
    ISO_8859(13, ""),
    ISO_8859(14, ""),
    ISO_8859(15, "csisolatin9 iso_8859-15 l9"),
    {"ISO-8859-16", "ISO-8859-16", "", false},
    {"IBM866", "IBM866", "866 cp866 csibm866", false},
    {"KOI8-R", "KOI8-R", "cskoi8r koi koi8 koi8_r", false},
    {"KOI8-U", "KOI8-U", "koi8-ru", false},
    {"macintosh", "MACINTOSH", "csmacintosh mac x-mac-roman", false},
    {"x-mac-cyrillic", "MAC-CYRILLIC", "x-mac-ukrainian", false},
};

const struct charset *const charset_utf8 = &charsets[0];

const struct charset *charset_of_label(str label)
{
    label = str_trim(label);
    for (const struct charset *charset = charsets; label.len && charset < charsets + COUNT_OF(charsets);
         charset++)
        if (str_eq_nocase(label, str_of(charset->name)) || str_is_one_of(label, charset->labels))
            return charset;
    return NULL;
}

/* The HTML Standard's way to extract an encoding from a meta element (2.5.6) suits the header too. */
const struct charset *charset_of_content_type(str content_type)
{
    str rest = str_trim(content_type);
    do {
        size_t found = str_find_nocase(rest, S("charset"));
        if (found == STR_NONE)
            return NULL;
        rest = str_between(skip_spaces(rest.ptr + found + strlen("charset"), end_of(rest)), end_of(rest));
    } while (!str_take(&rest, S("=")));
    rest = str_trim(rest);
    if (str_starts(rest, S("\"")) || str_starts(rest, S("'"))) {
        size_t length = str_find_char(str_skip(rest, 1), rest.ptr[0]);
        return length == STR_NONE ? NULL : charset_of_label((str){rest.ptr + 1, length});
    }
    str word = str_next_word(&rest);
    return charset_of_label(str_next(&word, ';'));
}

const struct charset *charset_take_bom(str *text)
{
    if (str_take(text, S("\xEF\xBB\xBF")))
        return charset_utf8;
    if (str_take(text, S("\xFF\xFE")))
        return charset_of_label(S("UTF-16LE"));
    return str_take(text, S("\xFE\xFF")) ? charset_of_label(S("UTF-16BE")) : NULL;
}

bool charset_is_utf16(const struct charset *charset)
{
    return str_starts(str_of(charset->name), S("UTF-16"));
}

str charset_without_false_backslashes(const struct charset *charset, str text, struct buf *scratch)
{
    if (!str_is_one_of(str_of(charset->name), "Shift_JIS GBK gb18030 Big5"))
        return text;
    bool has_single_kana = strcmp(charset->name, "Shift_JIS") == 0;
    buf_add(scratch, text);
    for (size_t i = 0; i + 1 < text.len; i++) {
        uint8_t byte = text.ptr[i];
        bool is_first_of_two = byte > 0x80 && !(has_single_kana && byte >= 0xA0 && byte < 0xE0);
        if (is_first_of_two && text.ptr[++i] == '\\')
            scratch->data[i] = 'x';
    }
    return buf_str(scratch);
}

/* A C library that lacks the charset is left to pass ASCII, and to refuse the rest. */
static iconv_t open_iconv(const char *to, const char *from)
{
    iconv_t opened = iconv_open(to, from);
    return (intptr_t)opened == -1 ? iconv_open("ASCII", "ASCII") : opened;
}

/* Converts `*rest` as far as it can, and returns to the output's initial state if `flush`. */
static void convert(iconv_t descriptor, struct buf *out, str *rest, bool flush)
{
    size_t room = 4 * rest->len + 16, result = 0;
    do {
        room = MIN(room, 64 * KIB);
        char *in = (char *)rest->ptr, *next = buf_reserve(out, room + 16);
        size_t left = room;
        result = iconv(descriptor, &in, &rest->len, &next, &left);
        rest->ptr = in;
        out->len = next - out->data;
    } while (result == (size_t)-1 && errno == E2BIG);
    if (flush || rest->len == 0) {
        char *next = buf_reserve(out, 16);
        iconv(descriptor, NULL, NULL, &next, &(size_t){16});
        out->len = next - out->data;
    }
}

void converter_decode(struct converter *converter, struct buf *out, str bytes)
{
    if (converter->charset == charset_utf8) {
        utf8_add_repaired(out, bytes);
        return;
    }
    if (!converter->decoder)
        converter->decoder = open_iconv("UTF-8", converter->charset->iconv_name);
    while (bytes.len) {
        convert(converter->decoder, out, &bytes, !converter->charset->hides_ascii);
        if (bytes.len)
            utf8_add(out, UTF8_REPLACEMENT);
        bytes = str_skip(bytes, charset_is_utf16(converter->charset) ? 2 : 1);
    }
}

/* The URL Standard's "percent-encode after encoding". The URL parser encodes the printable characters. */
void converter_encode_query(struct converter *converter, struct buf *out, str query)
{
    if (!converter->encoder)
        converter->encoder = open_iconv(converter->charset->iconv_name, "UTF-8");
    struct buf bytes = {0};
    while (query.len) {
        convert(converter->encoder, &bytes, &query, true);
        if (query.len)
            buf_printf(&bytes, "%%26%%23%u%%3B", utf8_next(&query));
    }
    for (size_t i = 0; i < bytes.len; i++) {
        uint8_t byte = bytes.data[i];
        if (byte > '~' || byte == '#')
            buf_printf(out, "%%%02X", byte);
        else
            buf_add_char(out, (char)byte);
    }
    buf_release(&bytes);
}

void converter_release(struct converter *converter)
{
    if (converter->decoder)
        iconv_close(converter->decoder);
    if (converter->encoder)
        iconv_close(converter->encoder);
    *converter = (struct converter){.charset = converter->charset};
}
