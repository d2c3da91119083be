/* Which charset a body is in: by its byte order mark, else its header, else what it says of itself. */
#pragma once

#include "extract/charset.h"
#include "extract/extract.h"

struct sniffed {
    const struct charset *charset;
    str content; /* the body without its byte order mark */
    bool is_xhtml;
    bool lacks_declaration; /* a page from disk, without the header, would be read as another charset */
    uint32_t declaration_offset;
};

struct sniffed sniff(const struct extract_input *input, enum document_kind kind);
