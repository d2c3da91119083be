/* The lines of a gopher menu (RFC 1436), as URLs (RFC 4266). */
#include "extract/listing.h"

char gopher_item_type(const struct url *url)
{
    str path = url_path(url);
    return (char)(path.len > 1 ? path.ptr[1] : '1');
}

/* Information, errors, searches, phone books and terminal sessions have nothing to fetch. */
static bool can_be_fetched(char type)
{
    return (ascii_is_alnum(type) || type == ':' || type == ';' || type == '<') && !strchr("i3728T", type);
}

static void add_item_url(struct buf *out, char type, str selector, str host, str port)
{
    bool needs_brackets = str_find_char(host, ':') != STR_NONE && !str_starts(host, S("["));
    buf_add(out, needs_brackets ? S("gopher://[") : S("gopher://"));
    url_percent_encode(out, host, ":[]");
    buf_add(out, needs_brackets ? S("]:") : S(":"));
    url_percent_encode(out, port, "");
    buf_add_char(out, '/');
    if (type == '1' && selector.len == 0)
        return;
    buf_add_char(out, type);
    /* A selector is opaque, so dots in it must not be taken for steps in a path. */
    bool has_dots = str_find(selector, S("./")) != STR_NONE || str_ends(selector, S("."));
    url_percent_encode(out, selector, has_dots ? "!$&'()*+,;=:@" : "!$&'()*+,;=:@/");
}

bool gopher_read_entry(str line, struct buf *scratch, struct listing_entry *entry)
{
    if (str_find_char(line, '\t') == STR_NONE) {
        *entry = (struct listing_entry){.label = line};
        return true;
    }
    char type = line.ptr[0];
    *entry = (struct listing_entry){.label = str_skip(str_next(&line, '\t'), 1)};
    str selector = str_next(&line, '\t');
    str host = str_trim(str_next(&line, '\t'));
    str port = str_trim(str_next(&line, '\t'));
    if (!can_be_fetched(type))
        return true;
    if (str_take(&selector, S("URL:")) || str_take(&selector, S("/URL:"))) {
        /* Control characters and bytes that are not UTF-8 would not survive in the stored page. */
        url_percent_encode(scratch, str_trim(selector), " !\"#$%&'()*+,/:;<=>?@[\\]^`{|}");
        entry->reference = str_starts(buf_str(scratch), S("#")) ? S("") : buf_str(scratch);
    } else if (host.len) {
        add_item_url(scratch, type, selector, host, port);
        entry->reference = buf_str(scratch);
    }
    return true;
}
