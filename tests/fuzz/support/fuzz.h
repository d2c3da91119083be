/* What every fuzz target includes. */
#pragma once

#include "url/url.h"

/* Each target defines this, and aborts if a property fails. `arena` is released after each input. */
void fuzz(struct arena *arena, str input);

/* For the drivers. */
void fuzz_run(str input);

#define REQUIRE(property) ((property) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #property))
_Noreturn void fuzz_fail(const char *file, int line, const char *property);

/* Moves a buf's bytes to the arena. */
str fuzz_keep(struct arena *arena, struct buf *buf);
bool fuzz_has_any(str text, str characters);
/* Whether `text` could not end a header or add another. */
bool fuzz_is_one_line(str text);

/* `text` must be valid. */
struct url fuzz_url(struct arena *arena, str text);
/* It is well formed, and parsing it again changes nothing. */
void require_normal_url(struct arena *arena, const struct url *url);
