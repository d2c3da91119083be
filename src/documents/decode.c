#include "base/utf8.h"
#include "documents/decode_private.h"

void add_decoded(struct buf *out, const struct charset *charset, str bytes)
{
    if (!charset)
        charset = utf8_is_valid(bytes) ? charset_utf8 : charset_of_label(S("windows-1252"));
    struct converter converter = {.charset = charset};
    converter_decode(&converter, out, bytes);
    converter_release(&converter);
}

const struct charset *charset_of_code_page(unsigned page)
{
    static const struct {
        unsigned page;
        const char *label;
    } named[] = {{866, "ibm866"}, {932, "shift_jis"}, {936, "gbk"},         {949, "euc-kr"},
                 {950, "big5"},   {1200, "utf-16le"}, {10000, "macintosh"}, {65001, "utf-8"}};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (named[i].page == page)
            return charset_of_label(str_of(named[i].label));
    char label[sizeof "windows-4294967295"];
    int length = snprintf(label, sizeof label, "windows-%u", page);
    return charset_of_label((str){label, (size_t)length});
}
