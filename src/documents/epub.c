/* EPUB: the pages of its spine, in order. */
#include "documents/archive_private.h"

struct book {
    struct xml_reader xml;
    struct archive *archive;
    str package;
    struct relations items;
    VEC(str) spine;
    struct map encrypted;
};

static void start_in_book(void *self, const struct xml_element *element)
{
    struct book *book = self;
    str name = element->name;
    if (IS(name, "rootfile") && !book->package.len)
        book->package = archive_keep(book->archive, element_attribute(element, "full-path"));
    else if (IS(name, "item"))
        relations_add(book->archive, &book->items, book->package, element_attribute(element, "id"),
                      element_attribute(element, "media-type"), element_attribute(element, "href"));
    else if (IS(name, "itemref"))
        VEC_PUSH(&book->spine, archive_keep(book->archive, element_attribute(element, "idref")));
    else if (IS(name, "CipherReference"))
        map_put(&book->encrypted, archive_keep(book->archive, element_attribute(element, "URI")))->value =
            book;
}

static void read_chapter(const struct book *book, const struct relation *item)
{
    struct draft *draft = book->archive->draft;
    struct buf page = {0};
    if (map_get(&book->encrypted, item->path))
        draft_refuse(draft, ENCRYPTED);
    archive_read_bytes(book->archive, item->path, &page);
    if (draft_is_open(draft))
        draft_page(draft, item->type, buf_str(&page));
    buf_release(&page);
}

void read_epub(struct archive *archive)
{
    struct book book = {.xml.start = start_in_book, .archive = archive};
    archive_read_xml(archive, S("META-INF/container.xml"), &book.xml);
    if (archive_has(archive, S("META-INF/encryption.xml")))
        archive_read_xml(archive, S("META-INF/encryption.xml"), &book.xml);
    archive_read_xml(archive, book.package, &book.xml);
    archive_read_metadata(archive, book.package);
    for (size_t i = 0; i < book.spine.count && draft_is_open(archive->draft); i++) {
        const struct relation *item = map_get(&book.items.by_id, book.spine.items[i]);
        if (item && str_is_one_of(item->type, "application/xhtml+xml text/html") &&
            archive_has(archive, item->path))
            read_chapter(&book, item);
    }
    VEC_RELEASE(&book.spine);
    map_release(&book.items.by_id);
    map_release(&book.encrypted);
}
