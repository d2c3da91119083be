/* A small XML file as a tree, in the loader's arena. External entities are never read. */
#pragma once

#include "config/loader.h"

struct xml_attribute {
    str name, value;
};

struct xml_element {
    const char *name;
    struct source_location location;
    str text; /* of an element without children, trimmed */
    VEC(struct xml_attribute) attributes;
    VEC(struct xml_element *) children;
    struct xml_element *parent;
};

/* NULL on a fault, which it also is if the root has another name. */
const struct xml_element *xml_read(struct loader *loader, const char *path, const struct written *named_by,
                                   const char *root_name);

/* Names match in any letter case. */
bool xml_is(const struct xml_element *element, const char *name);
/* Both are empty for what is absent. */
str xml_attribute(const struct xml_element *element, const char *name);
str xml_child_text(const struct xml_element *element, const char *name);
