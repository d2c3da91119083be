#include "config/source.h"

#include <unistd.h>

#include "base/file.h"

static str with_plain_line_ends(struct arena *arena, str text)
{
    char *copy = arena_cstr(arena, text);
    size_t length = 0;
    for (size_t i = 0; i < text.len; i++) {
        bool is_return = text.ptr[i] == '\r';
        if (!is_return || !str_starts(str_skip(text, i + 1), S("\n")))
            copy[length++] = is_return ? '\n' : text.ptr[i];
    }
    copy[length] = '\0';
    return (str){copy, length};
}

/* These invisible characters come with text that was copied from a web page. */
static void warn_of_no_break_space(struct source source)
{
    source_take(&source, str_find(source.rest, S("\xC2\xA0")));
    if (source.rest.len)
        warn_at(source.location, "this line has a no-break space (U+00A0), which does not count as a space");
}

/* Takes `bytes` over. */
static bool adopt(struct loader *loader, const char *name, struct buf *bytes, struct source *source)
{
    str text = buf_str(bytes);
    bool is_text = str_find_char(text, '\0') == STR_NONE;
    *source = (struct source){with_plain_line_ends(loader->arena, str_without_bom(text)), {name, 1}};
    buf_release(bytes);
    return is_text || refuse(loader, "%s has NUL bytes, so it is UTF-16 or not text; save it as UTF-8", name);
}

static bool open_within(struct loader *loader, const char *path, size_t limit, struct source *source)
{
    struct buf bytes = {0};
    bool is_stdin = !path;
    const char *name = is_stdin ? "stdin" : path;
    if (is_stdin ? file_read_fd(STDIN_FILENO, name, limit, &bytes, loader->error)
                 : file_read(path, limit, &bytes, loader->error))
        return adopt(loader, name, &bytes, source);
    buf_release(&bytes);
    return false;
}

bool source_open(struct loader *loader, const char *path, const struct written *named_by,
                 struct source *source)
{
    if (!open_within(loader, path, SETTINGS_FILE_LIMIT, source))
        return blame(loader, named_by);
    warn_of_no_break_space(*source);
    return true;
}

bool source_open_list(struct loader *loader, const char *path, const struct written *named_by,
                      struct source *source)
{
    return open_within(loader, strcmp(path, "-") == 0 ? NULL : path, URL_LIST_LIMIT, source) ||
           blame(loader, named_by);
}

str source_take(struct source *source, size_t count)
{
    str taken = str_head(source->rest, count);
    for (size_t i = 0; i < taken.len; i++)
        if (taken.ptr[i] == '\n')
            source->location.line++;
    source->rest = str_skip(source->rest, count);
    return taken;
}

void source_skip_space(struct source *source)
{
    while (source->rest.len && ascii_is_space(source->rest.ptr[0]))
        source_take(source, 1);
}

bool source_next_line(struct source *source, str *line, struct source_location *location)
{
    if (!source->rest.len)
        return false;
    *location = source->location;
    *line = str_without_bom(str_next(&source->rest, '\n')); /* files that were joined keep theirs */
    source->location.line++;
    return true;
}

bool source_next_entry(struct source *source, str *line, struct source_location *location)
{
    while (source_next_line(source, line, location)) {
        *line = str_trim(*line);
        if (line->len && line->ptr[0] != '#')
            return true;
    }
    return false;
}
