/* The phrases of the vocabulary, matched whatever their case, accents, spaces and punctuation. */
#pragma once

#include "keywords/login.h"

/* What all of the UTF-8 `text` means. Other text is mostly turned down by its first two letters. */
enum meaning phrase_meaning(str text);
