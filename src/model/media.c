#include "model/media.h"

#include "keywords/keywords.h"
#include "model/extension.h"

/* The suffixes that the code names. */
enum {
    SUFFIX_NONE,
    SUFFIX_HTML,
    SUFFIX_CSS,
    SUFFIX_JS,
    SUFFIX_PNG,
    SUFFIX_TXT,
    SUFFIX_XML,
    SUFFIX_ZIP,
    SUFFIX_GZ,
};

/* Each stands for its extension's type, and for the other names of that type. */
static const struct {
    str extension;
    const char *aliases;
} suffixes[] = {
    {S_INIT(""), ""},
    {S_INIT("html"), "application/xhtml+xml"},
    {S_INIT("css"), ""},
    {S_INIT("js"), "application/javascript application/x-javascript application/ecmascript text/ecmascript"},
    {S_INIT("png"), "image/x-png"},
    {S_INIT("txt"), ""},
    {S_INIT("xml"), "text/xml"},
    {S_INIT("zip"), "application/x-zip-compressed"},
    {S_INIT("gz"), "application/x-gzip"},
    {S_INIT("jpg"), "image/jpg image/pjpeg"},
    {S_INIT("gif"), ""},
    {S_INIT("svg"), ""},
    {S_INIT("pdf"), "application/x-pdf"},
    {S_INIT("json"), "application/ld+json application/manifest+json"},
    {S_INIT("webp"), ""},
    {S_INIT("avif"), ""},
    {S_INIT("ico"), "image/vnd.microsoft.icon"},
    {S_INIT("bmp"), "image/x-ms-bmp"},
    {S_INIT("tiff"), ""},
    {S_INIT("woff"), "application/font-woff application/x-font-woff"},
    {S_INIT("woff2"), ""},
    {S_INIT("ttf"), "application/x-font-ttf"},
    {S_INIT("otf"), ""},
    {S_INIT("eot"), ""},
    {S_INIT("doc"), ""},
    {S_INIT("xls"), ""},
    {S_INIT("ppt"), ""},
    {S_INIT("docx"), ""},
    {S_INIT("xlsx"), ""},
    {S_INIT("pptx"), ""},
    {S_INIT("ppsx"), ""},
    {S_INIT("dotx"), ""},
    {S_INIT("docm"), ""},
    {S_INIT("xlsm"), ""},
    {S_INIT("pptm"), ""},
    {S_INIT("odt"), ""},
    {S_INIT("ods"), ""},
    {S_INIT("odp"), ""},
    {S_INIT("odg"), ""},
    {S_INIT("rtf"), "text/rtf"},
    {S_INIT("epub"), ""},
    {S_INIT("vsd"), ""},
    {S_INIT("vsdx"), ""},
    {S_INIT("tar"), ""},
    {S_INIT("bz2"), ""},
    {S_INIT("xz"), ""},
    {S_INIT("zst"), ""},
    {S_INIT("7z"), ""},
    {S_INIT("rar"), "application/x-rar-compressed"},
    {S_INIT("csv"), ""},
    {S_INIT("rss"), ""},
    {S_INIT("atom"), ""},
    {S_INIT("mp3"), ""},
    {S_INIT("m4a"), ""},
    {S_INIT("ogg"), ""},
    {S_INIT("wav"), "audio/x-wav"},
    {S_INIT("flac"), ""},
    {S_INIT("mp4"), ""},
    {S_INIT("webm"), ""},
    {S_INIT("mov"), ""},
    {S_INIT("mkv"), ""},
    {S_INIT("avi"), ""},
    {S_INIT("vtt"), ""},
    {S_INIT("ics"), ""},
    {S_INIT("md"), ""},
    {S_INIT("wasm"), ""},
    {S_INIT("ps"), ""},
    {S_INIT("yaml"), "text/yaml application/x-yaml"},
    {S_INIT("jar"), ""},
    {S_INIT("eml"), ""},
    /* Only the name of a download gives these. */
    {S_INIT("apk"), NULL},
    {S_INIT("asc"), NULL},
    {S_INIT("bin"), NULL},
    {S_INIT("c"), NULL},
    {S_INIT("conf"), NULL},
    {S_INIT("cpp"), NULL},
    {S_INIT("dat"), NULL},
    {S_INIT("deb"), NULL},
    {S_INIT("diff"), NULL},
    {S_INIT("dmg"), NULL},
    {S_INIT("exe"), NULL},
    {S_INIT("go"), NULL},
    {S_INIT("h"), NULL},
    {S_INIT("img"), NULL},
    {S_INIT("ini"), NULL},
    {S_INIT("iso"), NULL},
    {S_INIT("java"), NULL},
    {S_INIT("jpeg"), NULL},
    {S_INIT("log"), NULL},
    {S_INIT("map"), NULL},
    {S_INIT("mjs"), NULL},
    {S_INIT("msi"), NULL},
    {S_INIT("patch"), NULL},
    {S_INIT("pps"), NULL},
    {S_INIT("py"), NULL},
    {S_INIT("rpm"), NULL},
    {S_INIT("rs"), NULL},
    {S_INIT("rst"), NULL},
    {S_INIT("sh"), NULL},
    {S_INIT("sig"), NULL},
    {S_INIT("sql"), NULL},
    {S_INIT("tex"), NULL},
    {S_INIT("text"), NULL},
    {S_INIT("tgz"), NULL},
    {S_INIT("tif"), NULL},
    {S_INIT("toml"), NULL},
    {S_INIT("whl"), NULL},
    {S_INIT("xsd"), NULL},
    {S_INIT("xsl"), NULL},
    {S_INIT("yml"), NULL},
    {S_INIT("tar.bz2"), NULL},
    {S_INIT("tar.gz"), NULL},
    {S_INIT("tar.xz"), NULL},
    {S_INIT("tar.zst"), NULL},
    /* These have no type of their own here. */
    {S_INIT("aac"), NULL},
    {S_INIT("accdb"), NULL},
    {S_INIT("ai"), NULL},
    {S_INIT("dot"), NULL},
    {S_INIT("dwg"), NULL},
    {S_INIT("dxf"), NULL},
    {S_INIT("eps"), NULL},
    {S_INIT("gpx"), NULL},
    {S_INIT("heic"), NULL},
    {S_INIT("ipynb"), NULL},
    {S_INIT("key"), NULL},
    {S_INIT("kml"), NULL},
    {S_INIT("kmz"), NULL},
    {S_INIT("m4v"), NULL},
    {S_INIT("mdb"), NULL},
    {S_INIT("mpp"), NULL},
    {S_INIT("msg"), NULL},
    {S_INIT("numbers"), NULL},
    {S_INIT("odb"), NULL},
    {S_INIT("one"), NULL},
    {S_INIT("opus"), NULL},
    {S_INIT("pages"), NULL},
    {S_INIT("potx"), NULL},
    {S_INIT("ppsm"), NULL},
    {S_INIT("psd"), NULL},
    {S_INIT("pub"), NULL},
    {S_INIT("step"), NULL},
    {S_INIT("stl"), NULL},
    {S_INIT("tsv"), NULL},
    {S_INIT("vcf"), NULL},
    {S_INIT("wma"), NULL},
    {S_INIT("wmv"), NULL},
    {S_INIT("xlsb"), NULL},
    {S_INIT("xltx"), NULL},
    {S_INIT("xps"), NULL},
};

/* "gz" of "tar.gz", and of "gz". */
static str last_part(str extension)
{
    return str_skip(extension, str_find_last(extension, '.') + 1);
}

/* NULL if its type is not known. */
static const struct extension *extension_of_suffix(size_t suffix)
{
    return extension_find(last_part(suffixes[suffix].extension));
}

static uint8_t suffix_of_type(str content_type)
{
    str type = media_essence(content_type);
    for (size_t suffix = 1; type.len && suffix < COUNT_OF(suffixes); suffix++)
        if (suffixes[suffix].aliases && (str_eq_nocase(type, str_of(extension_of_suffix(suffix)->type)) ||
                                         str_is_one_of(type, suffixes[suffix].aliases)))
            return (uint8_t)suffix;
    return SUFFIX_NONE;
}

/* Servers give these types to many formats, which an extension tells apart better. */
static bool is_container(uint8_t suffix)
{
    return suffix == SUFFIX_TXT || suffix == SUFFIX_XML || suffix == SUFFIX_ZIP || suffix == SUFFIX_GZ;
}

static bool fits(const struct extension *own, uint8_t suffix)
{
    if (!own)
        return false;
    if (is_container(suffix))
        return own->kind != KIND_ACTIVE;
    return strcmp(own->type, extension_of_suffix(suffix)->type) == 0;
}

str media_essence(str content_type)
{
    return str_trim(str_next(&content_type, ';'));
}

str media_type_of_url(const struct url *url)
{
    const struct extension *own = extension_find(url_extension(url));
    return str_of(own ? own->type : NULL);
}

str media_type_of_file(const struct url *url, uint8_t suffix)
{
    const struct extension *added = extension_find(last_part(media_suffix_extension(suffix)));
    return added ? str_of(added->type) : media_type_of_url(url);
}

uint8_t media_suffix(const struct url *url, str content_type)
{
    uint8_t suffix = suffix_of_type(content_type);
    return suffix && !fits(extension_find(url_extension(url)), suffix) ? suffix : SUFFIX_NONE;
}

str media_extension_of_name(str name)
{
    return str_skip(name, str_find_last(name, '.') == STR_NONE ? name.len : str_find_last(name, '.') + 1);
}

str media_passive_type_of_extension(str extension)
{
    const struct extension *known = extension_find(extension);
    return str_of(known && known->kind != KIND_ACTIVE ? known->type : NULL);
}

/* The longest that the name ends in. */
static uint8_t suffix_of_name(str name)
{
    uint8_t longest = SUFFIX_NONE;
    for (size_t suffix = 1; name.len && suffix < COUNT_OF(suffixes); suffix++) {
        str extension = suffixes[suffix].extension;
        if (extension.len > suffixes[longest].extension.len && name.len > extension.len &&
            name.ptr[name.len - extension.len - 1] == '.' && str_ends_nocase(name, extension))
            longest = (uint8_t)suffix;
    }
    return longest;
}

static bool has_type(const struct extension *named, str content_type)
{
    uint8_t stated = suffix_of_type(content_type);
    if (!named)
        return !stated || is_container(stated);
    return str_eq_nocase(media_essence(content_type), str_of(named->type)) ||
           (stated && extension_of_suffix(stated) == named);
}

uint8_t media_download_suffix(const struct url *url, str content_type, str name)
{
    uint8_t suffix = suffix_of_name(name);
    if (suffix && has_type(extension_of_suffix(suffix), content_type))
        return str_eq_nocase(media_extension_of_name(name), url_extension(url)) ? SUFFIX_NONE : suffix;
    suffix = media_suffix(url, content_type);
    /* Whatever it is, it is not the program that served it. */
    bool is_program = name.len && keyword_flags_of(url_extension(url)) & KEYWORD_SCRIPT;
    return !suffix && is_program ? suffix_of_name(S(".bin")) : suffix;
}

uint8_t media_guess_suffix(const struct link *link)
{
    const struct extension *own = extension_find(url_extension(&link->url));
    if (link->flags & (LINK_STYLE_SHEET | LINK_SCRIPT)) {
        uint8_t suffix = link->flags & LINK_STYLE_SHEET ? SUFFIX_CSS : SUFFIX_JS;
        return fits(own, suffix) ? SUFFIX_NONE : suffix;
    }
    if (own || link->role == ROLE_ASSET)
        return SUFFIX_NONE;
    return link->role == ROLE_IMAGE ? SUFFIX_PNG : SUFFIX_HTML;
}

str media_suffix_extension(uint8_t suffix)
{
    return suffixes[suffix < COUNT_OF(suffixes) ? suffix : SUFFIX_NONE].extension;
}

bool media_is_extension(str name)
{
    return extension_find(name) != NULL;
}

bool media_url_is_document(const struct url *url)
{
    return media_extension_is_document(url_extension(url));
}

bool media_extension_is_document(str name)
{
    const struct extension *own = extension_find(name);
    return own && (own->kind == KIND_PAPER || own->kind == KIND_DOWNLOAD);
}

bool media_type_is_document(str content_type)
{
    uint8_t suffix = suffix_of_type(content_type);
    return suffix && extension_of_suffix(suffix)->kind == KIND_PAPER;
}

bool media_type_is_generic(str content_type)
{
    str type = media_essence(content_type);
    return !type.len || str_is_one_of(type, "application/octet-stream binary/octet-stream application/binary "
                                            "application/unknown application/download application/x-download "
                                            "application/force-download");
}

bool media_type_is_xml(str content_type)
{
    str type = media_essence(content_type);
    return str_ends_nocase(type, S("/xml")) || str_ends_nocase(type, S("+xml"));
}

bool media_type_is_html(str content_type)
{
    return suffix_of_type(content_type) == SUFFIX_HTML;
}
