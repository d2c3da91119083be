/* Loads a configuration from fuzzed files, in a scratch folder that they cannot lead out of. */
#pragma once

#include "support/fuzz.h"

#define START_URL "https://wiki.example.org/docs/"

/*
 * Gives `content` to `option` as its file, and checks the settings or the refusal. That file may name one
 * other, "more", which holds `more`.
 */
void load_checked(struct arena *arena, const char *option, str content, str more);
