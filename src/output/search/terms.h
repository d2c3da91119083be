/*
 * Splits text into the terms that the index holds: words without case and accents. In scripts that set no
 * spaces each character is a term, so that a word of any length is found as a phrase.
 */
#pragma once

#include "base/buf.h"

/* `start` and `end` are offsets into the text. False stops the splitting. */
typedef bool term_visitor(void *context, str term, size_t start, size_t end);

void terms_split(str text, term_visitor *visit, void *context);
/* Equal for texts with the same terms; 0 for one without any. */
uint64_t terms_hash(str text);
