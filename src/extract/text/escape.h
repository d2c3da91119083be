/* What must be escaped for Markdown to show text as it is, and no more than that. */
#pragma once

#include "base/buf.h"

bool is_punctuation(char c);

/* Whether the first character of `text` needs a backslash after `before`. */
bool needs_escape(char before, str text, bool is_in_link);
/* Where a backslash keeps `line` from starting a list, a heading or the like; STR_NONE if it needs none. */
size_t line_escape_offset(str line);
/* Appends (a part of) a link's destination. */
void add_destination(struct buf *out, str url);

size_t longest_backtick_run(str text);
/* Puts `count` times `c` at `offset`. */
void insert_repeated(struct buf *out, size_t offset, char c, size_t count);
