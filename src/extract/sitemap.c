#include "extract/sitemap.h"

#include <expat.h>
#define ZLIB_CONST
#include <zlib.h>

#include "extract/links.h"

enum {
    CHUNK_SIZE = 64 * 1024,
    GZIP_WINDOW = 16 + MAX_WBITS,
    ENTRY_DEPTH = 2, /* <urlset><url><loc>: a deeper <loc> is an extension's, such as an image */
    DEPTH_LIMIT = 64,
};

struct xml_sitemap {
    struct source *source;
    XML_Parser parser;
    size_t depth;
    enum role role;
    bool is_feed;
    size_t item_depth; /* of the children of the feed's open item; 0 outside one */
    bool is_in_location;
    struct buf location;
};

static str local_name(const char *name)
{
    str whole = str_of(name);
    return str_skip(whole, str_find_last(whole, ':') + 1);
}

static str attribute_of(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return str_trim(str_of(attributes[1]));
    return S("");
}

/* RSS has an item's address as the text of its <link>, and Atom as an attribute. True if it is the text. */
static bool read_feed_element(struct xml_sitemap *sitemap, str name, const char **attributes)
{
    if (!sitemap->item_depth && str_is_one_of(name, "item entry"))
        sitemap->item_depth = sitemap->depth + 1;
    if (str_eq(name, S("guid")))
        return str_eq(attribute_of(attributes, "isPermaLink"), S("true"));
    if (!str_eq(name, S("link")))
        return false;
    str href = attribute_of(attributes, "href"), relation = attribute_of(attributes, "rel");
    bool is_in_item = sitemap->depth == sitemap->item_depth;
    if (href.len && is_in_item && (!relation.len || str_eq(relation, S("alternate"))))
        add_listed_link(sitemap->source, href, ROLE_PAGE);
    else if (href.len && !sitemap->item_depth && str_is_one_of(relation, "next prev-archive")) /* RFC 5005 */
        add_listed_link(sitemap->source, href, ROLE_SITEMAP);
    return is_in_item;
}

static void start_element(void *context, const char *qualified_name, const char **attributes)
{
    struct xml_sitemap *sitemap = context;
    str name = local_name(qualified_name);
    if (sitemap->depth == 0) {
        sitemap->role = str_eq(name, S("sitemapindex")) ? ROLE_SITEMAP : ROLE_PAGE;
        sitemap->is_feed = str_is_one_of(name, "rss feed rdf");
    }
    sitemap->is_in_location = sitemap->is_feed ? read_feed_element(sitemap, name, attributes)
                                               : sitemap->depth == ENTRY_DEPTH && str_eq(name, S("loc"));
    sitemap->location.len = 0;
    if (++sitemap->depth > DEPTH_LIMIT)
        XML_StopParser(sitemap->parser, XML_FALSE);
}

static void end_element(void *context, const char *name)
{
    (void)name;
    struct xml_sitemap *sitemap = context;
    str location = str_trim(buf_str(&sitemap->location));
    if (sitemap->is_in_location && location.len)
        add_listed_link(sitemap->source, location, sitemap->role);
    sitemap->is_in_location = false;
    if (sitemap->depth-- == sitemap->item_depth)
        sitemap->item_depth = 0;
}

static void add_characters(void *context, const char *text, int length)
{
    struct xml_sitemap *sitemap = context;
    if (sitemap->is_in_location && sitemap->location.len < EXTRACT_SIZE_LIMIT)
        buf_add(&sitemap->location, (str){text, length});
}

/* Expat loads no external entity unless it is given a handler, and itself stops entities that multiply. */
static void read_xml(struct source *source, str xml)
{
    struct xml_sitemap sitemap = {.source = source, .parser = mem_checked(XML_ParserCreate(NULL))};
    XML_SetUserData(sitemap.parser, &sitemap);
    XML_SetElementHandler(sitemap.parser, start_element, end_element);
    XML_SetCharacterDataHandler(sitemap.parser, add_characters);
    source->document->is_damaged |=
        XML_Parse(sitemap.parser, xml.ptr, (int)xml.len, XML_TRUE) != XML_STATUS_OK;
    XML_ParserFree(sitemap.parser);
    buf_release(&sitemap.location);
}

static void read_list(struct source *source, str text)
{
    for (str line; str_next_line(&text, &line);) {
        line = str_trim(line);
        enum scheme scheme;
        if (scheme_from_name(str_head(line, str_find(line, S("://"))), &scheme))
            add_listed_link(source, line, ROLE_PAGE);
    }
}

/* False if `out` got only a part. */
static bool gunzip(struct buf *out, str packed)
{
    z_stream stream = {.next_in = (const Bytef *)packed.ptr, .avail_in = (uInt)packed.len};
    int status = inflateInit2(&stream, GZIP_WINDOW);
    while (status == Z_OK && out->len < EXTRACT_SIZE_LIMIT) {
        stream.next_out = (Bytef *)buf_reserve(out, CHUNK_SIZE);
        stream.avail_out = CHUNK_SIZE;
        status = inflate(&stream, Z_NO_FLUSH);
        out->len += CHUNK_SIZE - stream.avail_out;
        if (status == Z_STREAM_END && stream.avail_in)
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

void read_sitemap(struct source *source)
{
    struct buf unpacked = {0};
    str text = source->content;
    if (str_starts(text, S("\x1F\x8B"))) {
        source->document->is_damaged = !gunzip(&unpacked, text);
        text = buf_str(&unpacked);
    }
    /* Templates often leave a blank line before the XML declaration, which XML forbids. */
    text = str_trim(str_without_bom(text));
    (str_starts(text, S("<")) ? read_xml : read_list)(source, text);
    buf_release(&unpacked);
}
