/* Gathers the text of a page's error messages, by which a refused login is explained. */
#pragma once

#include "extract/source.h"

/* Zeroed, it is ready. */
struct alerts {
    size_t depth; /* of the open alert, or 0 */
    size_t start; /* in the plain text */
    bool is_calm; /* its class says that nothing is wrong */
};

void alerts_open(struct alerts *alerts, const struct token *tag, size_t depth, str plain);
void alerts_close(struct alerts *alerts, struct source *source, size_t depth, str plain);
