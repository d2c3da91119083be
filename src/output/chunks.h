/* The lines of chunks.jsonl: a page's text by heading, in pieces of a bounded size. */
#pragma once

#include "output/page_lines.h"

bool chunks_write(struct outfile *out, const struct url *url, const struct page_line *line, size_t size,
                  const EVP_MD *sha256, struct error *error);
