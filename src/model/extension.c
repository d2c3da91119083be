#include "model/extension.h"

#include <endian.h>

#include "base/mem.h"

#define OOXML "application/vnd.openxmlformats-officedocument."
#define ODF "application/vnd.oasis.opendocument."

/* Sorted. File names depend on which extensions are here, so a new one renames files of existing mirrors. */
static const struct extension extensions[] = {
    {"7z", KIND_DOWNLOAD, "application/x-7z-compressed"},
    {"apk", KIND_OTHER, "application/octet-stream"},
    {"asc", KIND_OTHER, "text/plain"},
    {"atom", KIND_OTHER, "application/atom+xml"},
    {"avi", KIND_OTHER, "video/x-msvideo"},
    {"avif", KIND_OTHER, "image/avif"},
    {"bin", KIND_OTHER, "application/octet-stream"},
    {"bmp", KIND_OTHER, "image/bmp"},
    {"bz2", KIND_DOWNLOAD, "application/x-bzip2"},
    {"c", KIND_OTHER, "text/plain"},
    {"conf", KIND_OTHER, "text/plain"},
    {"cpp", KIND_OTHER, "text/plain"},
    {"css", KIND_OTHER, "text/css"},
    {"csv", KIND_DOWNLOAD, "text/csv"},
    {"dat", KIND_OTHER, "application/octet-stream"},
    {"deb", KIND_OTHER, "application/octet-stream"},
    {"diff", KIND_OTHER, "text/plain"},
    {"dmg", KIND_OTHER, "application/octet-stream"},
    {"doc", KIND_PAPER, "application/msword"},
    {"docm", KIND_PAPER, "application/vnd.ms-word.document.macroenabled.12"},
    {"docx", KIND_PAPER, OOXML "wordprocessingml.document"},
    {"dotx", KIND_PAPER, OOXML "wordprocessingml.template"},
    {"eml", KIND_OTHER, "message/rfc822"},
    {"eot", KIND_OTHER, "application/vnd.ms-fontobject"},
    {"epub", KIND_PAPER, "application/epub+zip"},
    {"exe", KIND_OTHER, "application/octet-stream"},
    {"flac", KIND_OTHER, "audio/flac"},
    {"gif", KIND_OTHER, "image/gif"},
    {"go", KIND_OTHER, "text/plain"},
    {"gz", KIND_DOWNLOAD, "application/gzip"},
    {"h", KIND_OTHER, "text/plain"},
    {"htm", KIND_ACTIVE, "text/html"},
    {"html", KIND_ACTIVE, "text/html"},
    {"ico", KIND_OTHER, "image/x-icon"},
    {"ics", KIND_OTHER, "text/calendar"},
    {"img", KIND_OTHER, "application/octet-stream"},
    {"ini", KIND_OTHER, "text/plain"},
    {"iso", KIND_OTHER, "application/octet-stream"},
    {"jar", KIND_OTHER, "application/java-archive"},
    {"java", KIND_OTHER, "text/plain"},
    {"jpeg", KIND_OTHER, "image/jpeg"},
    {"jpg", KIND_OTHER, "image/jpeg"},
    {"js", KIND_OTHER, "text/javascript"},
    {"json", KIND_OTHER, "application/json"},
    {"log", KIND_OTHER, "text/plain"},
    {"m4a", KIND_OTHER, "audio/mp4"},
    {"map", KIND_OTHER, "application/json"},
    {"md", KIND_OTHER, "text/markdown"},
    {"mjs", KIND_OTHER, "text/javascript"},
    {"mkv", KIND_OTHER, "video/x-matroska"},
    {"mov", KIND_OTHER, "video/quicktime"},
    {"mp3", KIND_OTHER, "audio/mpeg"},
    {"mp4", KIND_OTHER, "video/mp4"},
    {"msi", KIND_OTHER, "application/octet-stream"},
    {"odg", KIND_PAPER, ODF "graphics"},
    {"odp", KIND_PAPER, ODF "presentation"},
    {"ods", KIND_PAPER, ODF "spreadsheet"},
    {"odt", KIND_PAPER, ODF "text"},
    {"ogg", KIND_OTHER, "audio/ogg"},
    {"otf", KIND_OTHER, "font/otf"},
    {"patch", KIND_OTHER, "text/plain"},
    {"pdf", KIND_PAPER, "application/pdf"},
    {"png", KIND_OTHER, "image/png"},
    {"pps", KIND_PAPER, "application/vnd.ms-powerpoint"},
    {"ppsx", KIND_PAPER, OOXML "presentationml.slideshow"},
    {"ppt", KIND_PAPER, "application/vnd.ms-powerpoint"},
    {"pptm", KIND_PAPER, "application/vnd.ms-powerpoint.presentation.macroenabled.12"},
    {"pptx", KIND_PAPER, OOXML "presentationml.presentation"},
    {"ps", KIND_OTHER, "application/postscript"},
    {"py", KIND_OTHER, "text/plain"},
    {"rar", KIND_DOWNLOAD, "application/vnd.rar"},
    {"rpm", KIND_OTHER, "application/octet-stream"},
    {"rs", KIND_OTHER, "text/plain"},
    {"rss", KIND_OTHER, "application/rss+xml"},
    {"rst", KIND_OTHER, "text/plain"},
    {"rtf", KIND_PAPER, "application/rtf"},
    {"sh", KIND_OTHER, "text/plain"},
    {"sig", KIND_OTHER, "application/octet-stream"},
    {"sql", KIND_OTHER, "text/plain"},
    {"svg", KIND_ACTIVE, "image/svg+xml"},
    {"tar", KIND_DOWNLOAD, "application/x-tar"},
    {"tex", KIND_OTHER, "text/plain"},
    {"text", KIND_OTHER, "text/plain"},
    {"tgz", KIND_DOWNLOAD, "application/gzip"},
    {"tif", KIND_OTHER, "image/tiff"},
    {"tiff", KIND_OTHER, "image/tiff"},
    {"toml", KIND_OTHER, "text/plain"},
    {"ttf", KIND_OTHER, "font/ttf"},
    {"txt", KIND_OTHER, "text/plain"},
    {"vsd", KIND_PAPER, "application/vnd.visio"},
    {"vsdx", KIND_PAPER, "application/vnd.ms-visio.drawing"},
    {"vtt", KIND_OTHER, "text/vtt"},
    {"wasm", KIND_OTHER, "application/wasm"},
    {"wav", KIND_OTHER, "audio/wav"},
    {"webm", KIND_OTHER, "video/webm"},
    {"webp", KIND_OTHER, "image/webp"},
    {"whl", KIND_OTHER, "application/octet-stream"},
    {"woff", KIND_OTHER, "font/woff"},
    {"woff2", KIND_OTHER, "font/woff2"},
    {"xls", KIND_PAPER, "application/vnd.ms-excel"},
    {"xlsm", KIND_PAPER, "application/vnd.ms-excel.sheet.macroenabled.12"},
    {"xlsx", KIND_PAPER, OOXML "spreadsheetml.sheet"},
    {"xml", KIND_OTHER, "application/xml"},
    {"xsd", KIND_OTHER, "application/xml"},
    {"xsl", KIND_OTHER, "application/xml"},
    {"xz", KIND_DOWNLOAD, "application/x-xz"},
    {"yaml", KIND_OTHER, "application/yaml"},
    {"yml", KIND_OTHER, "application/yaml"},
    {"zip", KIND_DOWNLOAD, "application/zip"},
    {"zst", KIND_DOWNLOAD, "application/zstd"},
};

static uint64_t key_of(const struct extension *extension)
{
    uint64_t key = 0;
    memcpy(&key, extension->name, sizeof key);
    return be64toh(key);
}

/* Every link comes through here, so names are compared as numbers. */
const struct extension *extension_find(str name)
{
    if (name.len >= sizeof(uint64_t))
        return NULL;
    uint64_t key = 0;
    for (size_t i = 0; i < name.len; i++)
        key |= (uint64_t)(unsigned char)ascii_lower(name.ptr[i]) << (56 - 8 * i);
    const struct extension *first = extensions;
    for (size_t count = COUNT_OF(extensions); count > 1; count -= count / 2)
        first += key_of(first + count / 2) <= key ? count / 2 : 0;
    return key_of(first) == key ? first : NULL;
}
