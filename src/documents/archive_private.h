/* The zip formats: an archive of parts, most of them XML. */
#pragma once

#include <zip.h>

#include "base/map.h"
#include "documents/xml_private.h"

struct archive {
    struct draft *draft;
    zip_t *zip;
    struct arena arena;
    uint64_t unpacked; /* bytes so far */
};

/* What a part refers to: a relationship, or an item of a book. */
struct relation {
    str type; /* for a relationship, the last segment of it */
    str path;
};

struct relations {
    VEC(struct relation *) all; /* in the archive's arena */
    struct map by_id;
};

bool archive_has(const struct archive *archive, str path);
/* A missing or faulty part is damage. */
void archive_read_xml(struct archive *archive, str path, struct xml_reader *reader);
void archive_read_bytes(struct archive *archive, str path, struct buf *out);
/* Takes the title and author from a part with Dublin Core elements, if it is there. */
void archive_read_metadata(struct archive *archive, str path);
/* A copy that counts against the draft's room; empty if there is none left. */
str archive_keep(struct archive *archive, str text);

/* `target` is a URL, relative to the part `base`. */
void relations_add(struct archive *archive, struct relations *relations, str base, str id, str type,
                   str target);
/* The caller releases `by_id`. */
struct relations read_relationships(struct archive *archive, str part);
/* Empty if there is none. */
str relations_find(const struct relations *relations, const char *type);

void read_office(struct archive *archive);
/* The running text of the related parts that have one of the `types`. */
void read_related_text(struct archive *archive, const struct relations *related, const char *types);
void read_workbook(struct archive *archive, str path, const struct relations *related);
void read_opendocument(struct archive *archive);
void read_epub(struct archive *archive);
