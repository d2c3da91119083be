/* Tells a shell: a page that has a script and no text or link, and does not merely redirect. */
#pragma once

#include "extract/html/tokenizer.h"

/* Zeroed, it is ready. */
struct shell_reader {
    bool has_program, has_content, is_in_noscript;
};

/* `is_script` says that the token starts a script that a browser would run. */
void shell_read(struct shell_reader *reader, const struct token *token, bool is_script);

static inline bool shell_is_found(const struct shell_reader *reader)
{
    return reader->has_program && !reader->has_content;
}
