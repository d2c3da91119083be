/* What the text store keeps of a page or a document, from which its line in pages.jsonl is made at the
 * finish. */
#pragma once

#include "model/page_tree.h"

struct page_record {
    str members; /* JSON members that are published as they are, each after a comma */
    bool has_text;
    str origin, title;
    struct page_tree tree; /* without nodes unless it is of an HTML page */
};

void page_record_pack(struct buf *out, const struct page_record *record);
/*
 * Reuses the tree's nodes, which the caller releases. A record without text is all members, and so is one
 * of state format 1, which has its text among them.
 */
void page_record_unpack(str bytes, struct page_record *record);
/* From the start of a record. Empty unless that reaches its tree, and the tree has nodes. */
str page_record_origin(str start);
