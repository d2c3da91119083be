/* The values of a form's fields as text, since some records have no page but their form. Never a secret. */
#pragma once

#include "extract/source.h"
#include "extract/text/writer.h"

/* Zeroed but for the pointers, it is ready. The values go to the Markdown and the plain text alike. */
struct fields {
    struct source *source;
    struct writer *writer;
    bool shows_options; /* of the last <select> */
};

/* For the start tag of an <input>, a <textarea> or a <select> that can be seen. */
void fields_start(struct fields *fields, const struct token *tag);
/* `ahead` is the source that follows the tag. */
void fields_write_option(struct fields *fields, const struct token *tag, str ahead);
