/* Input: a URL on the first line, then a link from it. Each may be followed by a tab and its Content-Type. */
#include "output/names.h"

#include "base/utf8.h"
#include "model/media.h"
#include "support/fuzz.h"

enum {
    MAX_NAME = 255,
    MAX_PATH = 1023,
};

struct file {
    struct url url;
    uint8_t suffix;
};

static bool take_file(struct arena *arena, str *input, const struct url *base, struct file *file)
{
    str line = str_next(input, '\n');
    if (url_parse(arena, str_next(&line, '\t'), base, &file->url, NULL) != URL_OK)
        return false;
    file->suffix = media_suffix(&file->url, line);
    return true;
}

static str checked_path(struct arena *arena, const struct naming *naming, const struct file *file)
{
    struct buf out = {0};
    output_file_name(naming, &file->url, file->suffix, &out);
    str path = fuzz_keep(arena, &out);
    REQUIRE(path.len && path.len <= MAX_PATH && !str_ends(path, S("/")));
    REQUIRE(utf8_is_valid(path) && fuzz_is_one_line(path) && !fuzz_has_any(path, S("\\:*?\"<>|\t\x1b")));
    for (str rest = path; rest.len;) {
        str name = str_next(&rest, '/');
        REQUIRE(name.len && name.len <= MAX_NAME);
        REQUIRE(!str_ends(name, S(".")) && !str_ends(name, S(" "))); /* so neither "." nor ".." */
    }
    return path;
}

static bool is_at_or_below(str path, str other)
{
    return str_starts_nocase(path, other) && (path.len == other.len || path.ptr[other.len] == '/');
}

/* The file that a browser opens for the link between the two. */
static str path_by_link(struct arena *arena, const struct naming *naming, const struct file *from,
                        const struct file *to)
{
    struct link_base base;
    struct buf name = {0}, page = {0}, link = {0}, path = {0};
    link_base_init(&base, naming, &from->url, from->suffix, &name);
    link_base_refer(&base, &to->url, to->suffix, &link);
    REQUIRE(!fuzz_has_any(buf_str(&link), S("\"'<>()&\\ ")));

    buf_add(&page, S("http://disk/mirror/"));
    path_add_as_url(&page, fuzz_keep(arena, &name));
    struct url page_url = fuzz_url(arena, fuzz_keep(arena, &page)), opened;
    REQUIRE(url_parse(arena, fuzz_keep(arena, &link), &page_url, &opened, NULL) == URL_OK);
    str encoded = url_path(&opened);
    REQUIRE(str_take(&encoded, S("/mirror/")));
    url_percent_decode(&path, encoded);
    return fuzz_keep(arena, &path);
}

void fuzz(struct arena *arena, str input)
{
    struct file from, to;
    if (!take_file(arena, &input, NULL, &from) || !take_file(arena, &input, &from.url, &to))
        return;
    for (enum layout layout = LAYOUT_HOST; layout <= LAYOUT_FLAT; layout++) {
        struct naming naming = {layout, url_origin(&from.url)};
        str from_path = checked_path(arena, &naming, &from), to_path = checked_path(arena, &naming, &to);
        if (!str_eq(from.url.href, to.url.href))
            REQUIRE(!is_at_or_below(from_path, to_path) && !is_at_or_below(to_path, from_path));
        REQUIRE(str_eq(path_by_link(arena, &naming, &from, &to), to_path));
    }
}
