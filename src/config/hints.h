/* Advice for what a user types from habit: wget's options, other names of a format, a shell's patterns. */
#pragma once

#include "config/loader.h"

/* What to do in the place of `word`, an unknown option with its dashes; or NULL. */
const char *hint_for_option(struct loader *loader, str word);
/* What to add to the refusal of `word`, which is none of the option's choices; or "". */
const char *hint_for_choice(struct loader *loader, const struct option *option, str word);
/* Refuses a pattern for URLs that was meant as a shell's, and names the regular expression for it. */
bool check_is_no_glob(struct loader *loader, str pattern);
