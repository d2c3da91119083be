#include "extract/scan.h"

block block_load_short(const char *at, const char *end, char padding)
{
    block bytes;
    memset(&bytes, padding, sizeof bytes);
    if (at < end)
        memcpy(&bytes, at, end - at);
    return bytes;
}

static block_marks mark_non_ascii(block bytes)
{
    return bytes >= 0x80;
}

bool is_ascii(str text)
{
    return scan_until(text, end_of(text), mark_non_ascii) == text.len;
}
