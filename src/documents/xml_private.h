/* XML as events, in bounded memory. Names are without their prefixes, which writers choose freely. */
#pragma once

#include <expat.h>

#include "documents/draft_private.h"

struct xml_element {
    str name;
    const char **attributes;
};

/* The first member of a reader's own state. Any of the functions may be NULL. */
struct xml_reader {
    struct draft *draft;
    const char *skipped; /* the names of elements to leave out with all that is in them */
    void (*start)(void *self, const struct xml_element *element);
    void (*end)(void *self, str name);
    void (*text)(void *self, str text);

    XML_Parser parser;
    size_t skipped_depth;
};

#define IS(name, literal) str_eq(name, S(literal))

void xml_begin(struct xml_reader *reader);
/* An empty piece is the last. False if the XML is faulty or takes too much memory. */
bool xml_feed(struct xml_reader *reader, str piece);
void xml_end(struct xml_reader *reader);

/* A `name` that starts with a colon must have a prefix. Empty if there is none such. */
str element_attribute(const struct xml_element *element, const char *name);
/* `fallback` unless it is a number; no more than a million. */
unsigned element_number(const struct xml_element *element, const char *name, unsigned fallback);
