/* Input: a Harvest-NG configuration; after a form feed, the file "more" that it may name. */
#include "support/loading.h"

void fuzz(struct arena *arena, str input)
{
    str content = str_next(&input, '\f');
    load_checked(arena, "--harvest", content, input);
}
