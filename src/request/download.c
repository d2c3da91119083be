#include "request/download.h"

#include "base/codec.h"
#include "base/header_value.h"
#include "base/utf8.h"
#include "fetch/decode.h"
#include "keywords/forms.h"
#include "keywords/phrase.h"
#include "keywords/words.h"
#include "model/media.h"

enum {
    MAX_NAME_LENGTH = 1024
};

#define GZIP_TYPES \
    "application/gzip application/x-gzip application/x-gunzip application/x-tgz application/x-gtar"

/* What is not UTF-8 is ISO-8859-1, as headers once were. */
static str tidy_name(struct arena *arena, str bytes)
{
    struct buf name = {0};
    bool is_utf8 = utf8_is_valid(bytes);
    for (size_t i = 0; i < bytes.len; i++) {
        uint8_t byte = (uint8_t)bytes.ptr[i];
        if (byte == '/' || byte == '\\')
            name.len = 0;
        else if (byte >= 0x80 && !is_utf8)
            utf8_add(&name, byte);
        else if (byte >= ' ' && byte != 0x7F)
            buf_add_char(&name, bytes.ptr[i]);
    }
    str kept = str_trim(arena_take_buf(arena, &name));
    return kept.len <= MAX_NAME_LENGTH ? kept : S("");
}

/* Browsers decode a plain name too, and take a mail's encoded word: =?UTF-8?B?w6Q=?= */
static void add_decoded(struct buf *bytes, str name)
{
    size_t start = str_find_nocase(name, S("?B?"));
    str encoded = str_skip(name, start == STR_NONE ? start : start + strlen("?B?"));
    if (str_starts(name, S("=?")) && str_ends(encoded, S("?=")))
        base64_decode(bytes, str_next(&encoded, '?'));
    else
        url_percent_decode(bytes, name);
}

str disposition_file_name(struct arena *arena, str header)
{
    struct buf value = {0}, bytes = {0};
    if (header_find_parameter(header, S("filename*"), BACKSLASHES_IN_PATH, &value))
        add_decoded(&bytes, header_extended_text(buf_str(&value)));
    else if (header_find_parameter(header, S("filename"), BACKSLASHES_IN_PATH, &value))
        add_decoded(&bytes, buf_str(&value));
    str name = tidy_name(arena, buf_str(&bytes));
    buf_release(&value);
    buf_release(&bytes);
    return name;
}

/* A server may label such a file with the type of its content. A page and its parts are read unpacked. */
static bool names_gzip_file(str type, str extension)
{
    return str_is_one_of(type, GZIP_TYPES) ||
           (str_is_one_of(extension, "gz tgz") && !media_type_is_html(type) &&
            !str_is_one_of(type, "text/css text/javascript application/javascript"));
}

struct download download_of(struct response *response, const struct url *url, const struct url *storage)
{
    str disposition = headers_get(&response->headers, S("Content-Disposition"));
    struct download download = {.type = headers_get(&response->headers, S("Content-Type"))};
    if (disposition.len)
        download.name = disposition_file_name(&response->arena, disposition);
    str extension = media_extension_of_name(download.name);
    /* Storage often knows no type, and the site's address has no extension to tell it. */
    if (!download.name.len && storage->href.len)
        extension = url_extension(storage);
    str named_type = media_passive_type_of_extension(extension), type = media_essence(download.type);
    /* A program that names an attachment often leaves the type at its default, which is HTML. A preview of a
     * document may have that document's name. */
    bool trusts_name = str_starts_nocase(disposition, S("attachment")) || media_type_is_generic(type) ||
                       (download.name.len && media_extension_is_document(extension) &&
                        !media_type_is_html(type) && !str_starts_nocase(type, S("image/")));
    if (named_type.len && !str_eq_nocase(named_type, type) && trusts_name)
        download.type = type = named_type;
    download.stays_packed = names_gzip_file(type, extension.len ? extension : url_extension(url)) &&
                            decode_is_only_gzip_layer(response);
    if (download.stays_packed)
        download.type = S("application/gzip");
    return download;
}

/* "plan.pdf", "plan.pdf (2 MB)" */
static bool names_file(str text)
{
    while (text.len)
        if (media_passive_type_of_extension(media_extension_of_name(str_next_word(&text))).len)
            return true;
    return false;
}

static bool query_names_file(str query)
{
    for (str name, value; url_query_next(&query, &name, &value);)
        if (names_file(value))
            return true;
    return false;
}

/* "/files/41/download" and "/GetFile.aspx?id=8", but neither the list "/downloads/" nor "/files/41/share". */
static bool address_asks_for_file(const struct url *url)
{
    bool asks = false, has_id = url_query(url).len;
    for (str path = url_path(url); path.len;) {
        str segment = str_next(&path, '/');
        if (word_is_number(segment) || word_is_random(segment))
            has_id = true;
        else if (segment.len)
            asks = text_mentions(segment, WORDS_FILE);
    }
    return has_id && (asks || text_mentions(url_query(url), WORDS_FILE) || query_names_file(url_query(url)));
}

bool download_is_expected(const struct url *url, const struct discovery *discovery)
{
    str type = media_type_of_url(url), label = discovery->label;
    if (type.len)
        return !media_type_is_html(type);
    bool is_file = discovery->is_download || names_file(label) || address_asks_for_file(url) ||
                   (text_mentions(label, WORDS_FILE) && phrase_reads(phrase_of(label)));
    return is_file &&
           !((phrase_of(label).first | phrase_of(url_target(url)).all) & (KEYWORD_COMMAND | KEYWORD_VERB));
}
