#include "config/formats/harvest_syntax.h"

static void skip_gaps(struct source *source)
{
    for (source_skip_space(source); source->rest.len; source_skip_space(source)) {
        if (source->rest.ptr[0] == '#')
            source_take(source, str_find_char(source->rest, '\n'));
        else if (!str_take(&source->rest, S(",")))
            return;
    }
}

static const char *take_tag(struct arena *arena, struct source *source)
{
    size_t length = 0;
    while (length < source->rest.len && !ascii_is_space(source->rest.ptr[length]) &&
           str_find_char(S(":,<>"), source->rest.ptr[length]) == STR_NONE)
        length++;
    return arena_cstr(arena, source_take(source, length));
}

/* The offset of `closing`, which does not count in a comment line. */
static size_t find_closing(str text, str closing)
{
    for (str rest = text; rest.len;) {
        str line = str_next(&rest, '\n');
        size_t at = STR_NONE;
        for (size_t i = 0; i < line.len && at == STR_NONE; i++)
            at = line.ptr[i] == '<' && str_starts_nocase(str_skip(line, i), closing) ? i : STR_NONE;
        if (at != STR_NONE && !str_starts(str_trim(line), S("#")))
            return (size_t)(line.ptr - text.ptr) + at;
    }
    return STR_NONE;
}

/* From after the tag of `<Tag>` or `<Tag file>`. */
static bool take_bracketed(struct loader *loader, struct source *source, struct pair *pair)
{
    size_t end = str_find_char(source->rest, '>');
    if (pair->tag[0] == '/')
        return refuse_at(loader, pair->location, "<%s> closes nothing; check the tags before it", pair->tag);
    if (end == STR_NONE || str_find_char(str_head(source->rest, end), '\n') != STR_NONE)
        return refuse_at(loader, pair->location, "<%s lacks its >", pair->tag);
    pair->file = str_trim(str_head(source_take(source, end + 1), end));
    if (str_starts(pair->file, S("|")) || str_ends(pair->file, S("|")))
        return refuse_at(loader, pair->location,
                         "<%s |...> would run a program; save its output to a file, and name that",
                         pair->tag);
    if (pair->file.len)
        return true;
    str closing = str_of(arena_printf(loader->arena, "</%s>", pair->tag));
    size_t length = find_closing(source->rest, closing);
    if (length == STR_NONE)
        return refuse_at(loader, pair->location, "<%s> is never closed; add %s", pair->tag, closing.ptr);
    pair->value.location = source->location;
    pair->value.rest = source_take(source, length);
    source_take(source, closing.len);
    return true;
}

static void take_rest_of_line(struct source *source, struct pair *pair)
{
    if (str_starts(source->rest, S(",")))
        return;
    str value = str_trim(source_take(source, str_find_char(source->rest, '\n')));
    bool has_colon =
        str_starts(value, S(":")) && (value.ptr[-1] > ' ' || value.len == 1 || ascii_is_space(value.ptr[1]));
    pair->value.rest = str_trim(str_skip(value, has_colon));
}

enum pair_result pair_next(struct loader *loader, struct source *source, struct pair *pair)
{
    skip_gaps(source);
    if (!source->rest.len)
        return PAIR_END;
    *pair = (struct pair){.location = source->location, .value = {S(""), source->location}};
    bool is_bracketed = str_take(&source->rest, S("<"));
    pair->tag = take_tag(loader->arena, source);
    if (!pair->tag[0]) {
        (void)refuse_at(loader, pair->location, "expected a tag, as in 'Depth 3' or '<RootNode>'");
        return PAIR_FAULT;
    }
    if (is_bracketed)
        return take_bracketed(loader, source, pair) ? PAIR_FOUND : PAIR_FAULT;
    take_rest_of_line(source, pair);
    return PAIR_FOUND;
}

bool pair_is(const struct pair *pair, const char *tags)
{
    return str_is_one_of(str_of(pair->tag), tags);
}

bool pair_load(struct loader *loader, struct pair *pair)
{
    struct written named_by = {LAYER_IMPORTED, pair->location, pair->tag, pair->file};
    return !pair->file.len ||
           source_open(loader, path_beside(loader, pair->location.file, pair->file), &named_by, &pair->value);
}

struct written_list pair_items(struct loader *loader, const struct pair *pair, bool at_commas)
{
    struct written_list items = {0};
    struct source source = pair->value;
    struct written item = {.layer = LAYER_IMPORTED, .name = pair->tag};
    for (str line; source_next_entry(&source, &line, &item.location);) {
        while (line.len) {
            item.text = str_trim(str_next(&line, at_commas ? ',' : '\n'));
            if (item.text.len)
                VEC_PUSH_IN(loader->arena, &items.all, item);
        }
    }
    return items;
}

bool pair_single(struct loader *loader, const struct pair *pair, struct written *written)
{
    struct written_list items = pair_items(loader, pair, false);
    if (items.all.count != 1)
        return refuse_at(loader, pair->location, "%s needs one value", pair->tag);
    *written = items.all.items[0];
    return true;
}
