#include "output/names.h"

#include <inttypes.h>

#include "model/media.h"
#include "output/safe_name.h"

enum {
    STEM_LIMIT = 220, /* leaves room for a tag and an extension in 255 bytes */
    QUERY_LIMIT = 60,
    EXTENSION_LIMIT = 12,
    TAG_LENGTH = 12, /* 60 bits, to tell apart only the URLs that are otherwise spelled alike */
};

struct namer {
    const struct naming *naming;
    const struct url *url;
    struct buf *out;
    struct name_step step;
    unsigned flags;           /* enum safe_name_flag, of what this namer has written */
    struct link_base *record; /* takes each step, unless NULL */
};

static void end_step(struct namer *namer, size_t href_offset)
{
    namer->step.href_offset = (uint16_t)href_offset;
    namer->step.is_plain = !(namer->flags & NAME_AMBIGUOUS);
    if (namer->record)
        namer->record->steps[namer->record->step_count++] = namer->step;
}

/* Where the part after the last dot starts, if it could be an extension; otherwise the length. */
static size_t find_extension(str name)
{
    size_t start = name.len;
    while (start && name.len - start < EXTENSION_LIMIT && ascii_is_alnum(name.ptr[start - 1]))
        start--;
    return start > 1 && name.ptr[start - 1] == '.' ? start : name.len;
}

/* Ends the folder whose name began at `start`. False if the path has no room for it. */
static bool close_folder(struct namer *namer, size_t start)
{
    buf_add_char(namer->out, '/');
    size_t length = namer->step.length + (namer->out->len - start);
    if (length > FOLDERS_LENGTH_LIMIT) {
        namer->out->len = start;
        namer->flags |= NAME_AMBIGUOUS;
        return false;
    }
    namer->step.length = (uint16_t)length;
    namer->step.depth++;
    return true;
}

static void tell_folder_from_files(struct namer *namer, size_t start)
{
    str name = str_skip(buf_str(namer->out), start);
    str extension = str_skip(name, find_extension(name));
    if (extension.len && media_is_extension(extension)) {
        buf_add_char(namer->out, '_');
        namer->flags |= NAME_AMBIGUOUS;
    }
}

static bool add_folder(struct namer *namer, str part)
{
    size_t start = namer->out->len;
    namer->flags |= safe_name_add(namer->out, part, STEM_LIMIT);
    tell_folder_from_files(namer, start);
    return close_folder(namer, start);
}

/* From its colon; empty for the scheme's default. */
static str written_port(const struct url *url)
{
    return str_skip(url_origin(url), url->host_end);
}

/* "example.org" is https and "example.org+8080" is http; any other scheme is named. */
static void add_host_folder(struct namer *namer)
{
    const struct url *url = namer->url;
    size_t start = namer->out->len;
    str port = str_skip(written_port(url), 1);
    namer->flags |= safe_name_add(namer->out, url_host(url), STEM_LIMIT);
    if (str_find_char(url_host(url), '+') != STR_NONE)
        namer->flags |= NAME_AMBIGUOUS;
    if (port.len) {
        buf_add_char(namer->out, '+');
        buf_add(namer->out, port);
    }
    if (url->scheme != (port.len ? SCHEME_HTTP : SCHEME_HTTPS)) {
        buf_add_char(namer->out, '+');
        buf_add(namer->out, str_of(scheme_name(url->scheme)));
    }
    if (namer->naming->layout == LAYOUT_SIMPLE) { /* it stands among the first origin's files and folders */
        tell_folder_from_files(namer, start);
        namer->flags |= NAME_AMBIGUOUS;
    }
    close_folder(namer, start);
}

static bool port_tells_scheme(const struct url *url)
{
    bool is_some_default = url->port == 21 || url->port == 70 || url->port == 443 || url->port == 990;
    return !written_port(url).len || (url->scheme == SCHEME_HTTP && !is_some_default);
}

/* "org/example/www/443/" */
static void add_reversed_host(struct namer *namer)
{
    str rest = url_host(namer->url);
    bool is_address = false;
    for (size_t dot = 0, count = 0; dot != STR_NONE; count++) {
        dot = str_find_last(rest, '.');
        str label = str_skip(rest, dot + 1); /* STR_NONE + 1 is 0 */
        uint64_t number = 0;
        bool is_number = str_to_u64(label, &number);
        is_address |= is_number && !count;
        if (is_number && !is_address) /* it could be a port */
            namer->flags |= NAME_AMBIGUOUS;
        add_folder(namer, label);
        rest = str_head(rest, dot);
    }
    size_t start = namer->out->len;
    buf_add_u64(namer->out, namer->url->port);
    close_folder(namer, start);
    if (!port_tells_scheme(namer->url))
        namer->flags |= NAME_AMBIGUOUS;
}

static void add_origin(struct namer *namer)
{
    const struct naming *naming = namer->naming;
    if (naming->layout == LAYOUT_FULL)
        add_reversed_host(namer);
    else if (naming->layout == LAYOUT_HOST || !str_eq(url_origin(namer->url), naming->first_origin))
        add_host_folder(namer);
    end_step(namer, namer->url->path_start + 1U);
}

/* Returns the path's last segment. */
static str add_folders(struct namer *namer)
{
    const struct url *url = namer->url;
    str rest = str_skip(str_head(url->href, url->query_start), namer->step.href_offset);
    for (size_t slash; (slash = str_find_char(rest, '/')) != STR_NONE;) {
        if (!add_folder(namer, str_head(rest, slash)))
            return str_skip(rest, str_find_last(rest, '/') + 1);
        rest = str_skip(rest, slash + 1);
        end_step(namer, (size_t)(rest.ptr - url->href.ptr));
    }
    return rest;
}

static void add_tag(struct buf *out, const struct url *url)
{
    uint64_t hash = hash64(url->href, 0);
    char *tag = buf_reserve(out, 1 + TAG_LENGTH);
    tag[0] = '~';
    for (size_t i = 1; i <= TAG_LENGTH; i++, hash >>= 5)
        tag[i] = "0123456789abcdefghjkmnpqrstvwxyz"[hash & 31];
    out->len += 1 + TAG_LENGTH;
}

static void add_extension(struct buf *out, str extension)
{
    if (!extension.len)
        return;
    char *end = buf_reserve(out, 1 + extension.len);
    *end++ = '.';
    for (size_t i = 0; i < extension.len; i++)
        end[i] = ascii_lower(extension.ptr[i]);
    out->len += 1 + extension.len;
}

/* Takes the URL's own extension from `*segment`, unless the suffix names one. */
static str take_extension(str *segment, uint8_t suffix)
{
    if (suffix)
        return media_suffix_extension(suffix);
    size_t start = find_extension(*segment);
    str extension = str_skip(*segment, start);
    if (extension.len)
        segment->len = start - 1;
    return extension;
}

static bool is_plain_extension(str extension)
{
    for (size_t i = 0; i < extension.len; i++)
        if (ascii_is_upper(extension.ptr[i]))
            return false;
    return media_is_extension(extension);
}

static void add_query(struct namer *namer, size_t stem_length)
{
    buf_add_char(namer->out, '@');
    size_t room = MIN(QUERY_LIMIT, STEM_LIMIT + 1 - stem_length);
    namer->flags |= NAME_AMBIGUOUS | safe_name_add_middle(namer->out, url_query(namer->url), room);
}

/*
 * A bare '~' is tag enough for the commonest clashes: "a.html" is /a.html and "a~.html" is /a, but
 * "index.html" is / and "index~.html" is /index.html.
 */
static void add_file(struct namer *namer, str stem, uint8_t suffix)
{
    str extension = take_extension(&stem, suffix);
    bool is_html = str_eq(extension, S("html"));
    bool is_index = is_html && str_eq(stem, S("index"));
    bool is_folder = !stem.len;
    size_t start = namer->out->len;
    namer->flags |= safe_name_add(namer->out, is_folder ? S("index") : stem, STEM_LIMIT);
    if (namer->url->query_start < namer->url->href.len)
        add_query(namer, namer->out->len - start);
    if (namer->flags & NAME_AMBIGUOUS || (is_folder && !is_html) || (is_index && suffix) ||
        !is_plain_extension(extension))
        add_tag(namer->out, namer->url);
    else if (is_index || (suffix && !is_folder))
        buf_add_char(namer->out, '~');
    add_extension(namer->out, extension);
}

/* All the files share one folder, so the number has 96 bits. */
static void add_number(struct namer *namer, uint8_t suffix)
{
    struct hash128 hash = hash128(namer->url->href, 0);
    str path = url_path(namer->url);
    buf_printf(namer->out, "%020" PRIu64 "%010" PRIu32, hash.low, (uint32_t)hash.high);
    add_extension(namer->out, take_extension(&path, suffix));
}

static void add_name(struct namer *namer, uint8_t suffix)
{
    if (namer->naming->layout == LAYOUT_FLAT) {
        add_number(namer, suffix);
        return;
    }
    if (!namer->step.href_offset)
        add_origin(namer);
    add_file(namer, add_folders(namer), suffix);
}

void output_file_name(const struct naming *naming, const struct url *url, uint8_t suffix, struct buf *out)
{
    add_name(&(struct namer){.naming = naming, .url = url, .out = out}, suffix);
}

void link_base_init(struct link_base *base, const struct naming *naming, const struct url *url,
                    uint8_t suffix, struct buf *name)
{
    base->naming = naming;
    base->href = url->href;
    base->steps[0] = (struct name_step){.is_plain = true};
    base->step_count = 1;
    add_name(&(struct namer){.naming = naming, .url = url, .out = name, .record = base}, suffix);
}

void path_add_as_url(struct buf *out, str path)
{
    url_percent_encode(out, path, "/+@!");
}

static void encode_from(struct buf *out, size_t start)
{
    char copy[FOLDERS_LENGTH_LIMIT + 256];
    size_t length = out->len - start;
    memcpy(copy, out->data + start, length);
    out->len = start;
    path_add_as_url(out, (str){copy, length});
}

void link_base_refer(const struct link_base *base, const struct url *target, uint8_t suffix, struct buf *out)
{
    const struct name_step *last = &base->steps[base->step_count - 1];
    const struct name_step *shared = last;
    while (!str_starts(target->href, str_head(base->href, shared->href_offset)))
        shared--;
    for (unsigned depth = shared->depth; depth < last->depth; depth++)
        buf_add(out, S("../"));
    size_t start = out->len;
    struct namer namer = {base->naming, target, out, *shared, shared->is_plain ? 0 : NAME_AMBIGUOUS, NULL};
    add_name(&namer, suffix);
    if (namer.flags & NAME_UNSAFE_IN_LINK)
        encode_from(out, start);
}

void link_base_refer_to_top(const struct link_base *base, str name, struct buf *out)
{
    for (unsigned depth = base->steps[base->step_count - 1].depth; depth; depth--)
        buf_add(out, S("../"));
    buf_add(out, name);
}
