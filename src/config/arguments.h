/* The command line. */
#pragma once

#include "config/loader.h"

struct arguments {
    const struct command_word *command;
    VEC(str) operands; /* what is neither the command nor an option; copies, in the loader's arena */
};

/* Sets the loader's values, and overwrites each secret in `argv` so that the process list loses it. */
bool arguments_read(struct loader *loader, int argc, char **argv, struct arguments *arguments);
