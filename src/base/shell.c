#include "base/shell.h"

static bool needs_quotes(str word)
{
    for (size_t i = 0; i < word.len; i++)
        if (!ascii_is_alnum(word.ptr[i]) && !ascii_is_among(word.ptr[i], "-_./:,"))
            return true;
    return word.len == 0;
}

void shell_add_word(struct buf *out, str word)
{
    if (!needs_quotes(word)) {
        buf_add(out, word);
        return;
    }
    buf_add_char(out, '\'');
    for (size_t i = 0; i < word.len; i++)
        buf_add(out, word.ptr[i] == '\'' ? S("'\\''") : (str){word.ptr + i, 1});
    buf_add_char(out, '\'');
}
