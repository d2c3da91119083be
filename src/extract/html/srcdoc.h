/* The page that an <iframe> holds in its srcdoc attribute. */
#pragma once

#include "extract/links.h"

/* `attributes` starts after the tag's name. */
void add_srcdoc_references(struct references *references, str attributes, unsigned wants);
