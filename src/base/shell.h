/* Commands that are shown for people to paste. */
#pragma once

#include "base/buf.h"

/* Appends `word` so that a POSIX shell reads it as one argument, and expands nothing in it. */
void shell_add_word(struct buf *out, str word);
