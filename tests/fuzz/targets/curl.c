/* Input: "Copy as cURL" text, a netrc file and a Nutch URL filter, with form feeds between. */
#include "support/loading.h"

void fuzz(struct arena *arena, str input)
{
    static const char *const options[] = {"--from-curl", "--netrc-file", "--nutch-urlfilter"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        str content = str_next(&input, '\f');
        if (content.len)
            load_checked(arena, options[i], content, S(""));
    }
}
