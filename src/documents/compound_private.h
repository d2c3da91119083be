/* Microsoft's compound files [MS-CFB], which hold doc, xls and ppt. */
#pragma once

#include "base/vec.h"
#include "documents/draft_private.h"

/* Bytes that lie in the sectors of a chain. Nothing is copied until it is read. */
struct stream {
    str file;
    const struct stream *host; /* that holds its sectors in place of the file; may be NULL */
    size_t sector_size, size;
    VEC(uint32_t) sectors;
};

struct compound {
    struct draft *draft;
    const struct body *body;
    struct arena arena;
    struct stream allocation, small_allocation, directory, small_sectors;
    VEC(uint32_t) top_entries;
};

/* Empty if there is none of that name. */
struct stream compound_stream(struct compound *compound, const char *name);

/* Little-endian. What lies past the end is 0. */
uint32_t stream_number(const struct stream *stream, size_t offset, size_t size);
/* Appends `size` bytes as UTF-8, or as many as there are. */
void stream_add_text(const struct stream *stream, size_t offset, size_t size, unsigned code_page,
                     struct buf *out);

enum {
    CODE_PAGE_UTF16 = 1200,
    CODE_PAGE_WESTERN = 1252,
};

void read_doc(struct compound *compound, const struct stream *stream);
void read_xls(struct compound *compound, const struct stream *stream);
void read_ppt(struct compound *compound, const struct stream *stream);
