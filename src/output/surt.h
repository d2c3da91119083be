/* The key by which pywb and the Wayback Machine look a URL up in an index: "org,example)/path?a=1&b=2". */
#pragma once

#include "base/buf.h"

void surt_add(struct buf *out, str href);
