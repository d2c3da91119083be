/* What is generated from the table of options. Each function appends to `out`. */
#pragma once

#include "config/options.h"

#define REFERENCE_FORMATS "man markdown bash zsh fish"

void reference_help(struct buf *out);
void reference_man(struct buf *out);
void reference_markdown(struct buf *out);

void reference_bash(struct buf *out);
void reference_zsh(struct buf *out);
void reference_fish(struct buf *out);
