/* The <?xml-stylesheet?> instructions before an XML file's first element. */
#pragma once

#include "extract/links.h"

void references_add_xml_styles(struct references *references, str xml);
