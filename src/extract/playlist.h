/* HLS playlists: RFC 8216. */
#pragma once

#include "extract/links.h"

void references_add_playlist(struct references *references, str text);
