/* PDF, office files, books, tables and mail to text. Any thread may call it, and may wait for a tool. */
#pragma once

#include "model/body.h"
#include "model/document.h"

/* What the first bytes tell. An archive or a compound file may yet turn out to be no document. */
enum file_kind {
    FILE_OTHER,
    FILE_PDF,
    FILE_ZIP,
    FILE_COMPOUND, /* Microsoft's container of doc, xls and ppt */
    FILE_RTF,
    FILE_MAIL,
    FILE_CSV,
    FILE_HTML,    /* under an office type, as many exports are */
    FILE_UNKNOWN, /* under a document's type */
};

struct file {
    const struct url *url;
    str content_type; /* may be empty */
    str name;         /* of a download; may be empty */
    const struct body *body;
    bool is_memory_limited; /* see `struct extract_input` */
};

enum conversion_result {
    CONVERSION_NONE, /* it is no document */
    CONVERSION_DONE,
    CONVERSION_NEEDS_MEMORY, /* only when memory was limited */
    CONVERSION_UNREADABLE,
    CONVERSION_LACKS_TOOL,
    CONVERSION_INTERRUPTED, /* another try may succeed */
};

struct conversion {
    enum conversion_result result;
    str problem;     /* why it has no text, as a sentence for people */
    int local_errno; /* set if this process lacked descriptors, which is no fault of the file */
};

enum file_kind documents_sniff(const struct file *file);
/* Sets `document` if the conversion is done. It and the problem live in `arena`. */
struct conversion documents_convert(struct arena *arena, const struct file *file, enum file_kind kind,
                                    struct document *document);

/* Whether a file that was stored without text could have some by a later release. */
bool documents_may_convert(str content_type, uint64_t size);
/* Stands for the extractor of a file that lacked its tool. It changes when a tool is installed. */
uint32_t documents_toolless_extractor(uint32_t extractor);
/* Ends the tools that are running, and all later ones at once. */
void documents_interrupt(void);
