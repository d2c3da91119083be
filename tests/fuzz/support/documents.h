/* The properties that hold for whatever `extract` reads. */
#pragma once

#include "extract/extract.h"
#include "support/fuzz.h"

/* Extracts, and checks the links and the text. */
struct document extract_checked(struct arena *arena, const struct extract_input *input);

/* Rewrites the links as the mirror does, and requires that the copy has the same ones. */
void require_faithful_rewriting(struct arena *arena, struct extract_input input);
