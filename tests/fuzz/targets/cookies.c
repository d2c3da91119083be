/* Input: a cookies.txt or a JSON export. */
#include "support/loading.h"

void fuzz(struct arena *arena, str input)
{
    load_checked(arena, "--cookies", input, S(""));
}
