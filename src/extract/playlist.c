#include "extract/playlist.h"

static void add_part(struct references *references, str address)
{
    struct source *source = references->source;
    if (address.len && address.ptr[0] != '#')
        references_add(references, (struct reference){.text = address,
                                                      .address = source_keep(source, address, IN_RAW_TEXT),
                                                      .role = ROLE_ASSET,
                                                      .syntax = SYNTAX_PLAIN});
}

/* Other renditions, keys and the first bytes of a stream are named in a tag's attribute. */
static void add_attribute(struct references *references, str tag)
{
    str rest = str_skip(tag, MIN(str_find(tag, S(":URI=\"")), str_find(tag, S(",URI=\""))));
    str_next(&rest, '"');
    add_part(references, str_trim(str_next(&rest, '"')));
}

void references_add_playlist(struct references *references, str text)
{
    if (!str_starts(str_trim(text), S("#EXTM3U")) || str_find(text, S("#EXT-X-")) == STR_NONE)
        return; /* a plain M3U list names stations, whose streams never end */
    for (str line; str_next_line(&text, &line);) {
        line = str_trim(line);
        (str_starts(line, S("#EXT-X-")) ? add_attribute : add_part)(references, line);
    }
}
