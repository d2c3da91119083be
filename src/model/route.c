#include "model/route.h"

#include "keywords/parameters.h"
#include "keywords/phrase.h"
#include "keywords/words.h"

enum {
    MIN_DIGEST_LENGTH = 7,
    MAX_EXTENSION_LENGTH = 5,
    MIN_SLUG_WORDS = 2,
    MAX_COMMAND_LENGTH = 40,
};

const char *route_kind_name(enum route_kind kind)
{
    static const char *const names[ROUTE_KIND_COUNT] = {"content", "view",   "asset", "action",
                                                        "switch",  "notice", "trap"};
    return names[kind];
}

/* Where a pattern goes: into a text, or else into a hash. */
struct writer {
    struct buf *text;
    uint64_t hash;
};

static void put(struct writer *writer, str part)
{
    if (writer->text)
        buf_add(writer->text, part);
    for (size_t i = 0; !writer->text && i < part.len; i++)
        writer->hash = (writer->hash ^ (uint8_t)part.ptr[i]) * UINT64_C(0x100000001B3); /* FNV-1a */
}

static bool is_id(str text)
{
    bool has_digit = false;
    for (size_t i = 0; i < text.len; i++) {
        if (ascii_hex_value(text.ptr[i]) < 0 && text.ptr[i] != '-')
            return word_is_random(text) && (phrase_of(text).has_number || phrase_of(text).unknown > 2);
        has_digit |= ascii_is_digit(text.ptr[i]);
    }
    return has_digit && (text.len >= MIN_DIGEST_LENGTH || ascii_is_digit(text.ptr[0]));
}

/* With its dot. */
static str extension_of(str segment)
{
    str extension = str_skip(segment, str_find_last(segment, '.'));
    return extension.len > 1 && extension.len <= MAX_EXTENSION_LENGTH + 1 && ascii_is_alpha(extension.ptr[1])
               ? extension
               : S("");
}

/* "report-2024-05" is "report-*". */
static void put_without_numbers(struct writer *writer, str name)
{
    while (name.len) {
        size_t end = 0;
        while (end < name.len && !ascii_is_digit(name.ptr[end]))
            end += name.ptr[end] == '%' ? 3 : 1;
        put(writer, str_head(name, end));
        name = str_skip(name, end);
        if (name.len)
            put(writer, S("*"));
        while (name.len && (ascii_is_digit(name.ptr[0]) || (ascii_is_among(name.ptr[0], "-_.") &&
                                                            name.len > 1 && ascii_is_digit(name.ptr[1]))))
            name = str_skip(name, 1);
    }
}

/* A title that stands beside its record's id: /t/printer-is-on-fire/45. */
static bool is_slug(str name, bool is_beside_id)
{
    if (!is_beside_id || str_find_char(name, '-') == STR_NONE)
        return false;
    struct phrase words = phrase_of(name);
    return words.count >= MIN_SLUG_WORDS && words.unknown;
}

static void put_path(struct writer *writer, str path, uint32_t blanks)
{
    for (bool follows_id = false; str_take(&path, S("/")); blanks >>= 1) {
        str segment = str_head(path, str_find_char(path, '/'));
        path = str_skip(path, segment.len);
        segment = str_head(segment, str_find_char(segment, ';'));
        str extension = extension_of(segment), name = str_head(segment, segment.len - extension.len);
        str next = str_skip(path, 1);
        bool is_beside_id = follows_id || word_is_number(str_next(&next, '/'));
        follows_id = is_id(name);
        put(writer, S("/"));
        if (name.len &&
            (blanks & 1 || follows_id || ascii_is_digit(name.ptr[0]) || is_slug(name, is_beside_id)))
            put(writer, S("*"));
        else
            put_without_numbers(writer, name);
        put(writer, extension);
    }
}

bool route_keeps_value(str name, str value)
{
    if (!value.len || value.len > MAX_COMMAND_LENGTH || is_id(value))
        return false;
    keyword_flags last = phrase_of(name).last;
    return last & (KEYWORD_MODE | KEYWORD_VIEW) || parameter_names_command(name) ||
           (last & KEYWORD_ROUTE && !(last & (KEYWORD_SUBJECT | KEYWORD_PAGING)));
}

static void put_field(struct writer *writer, str name, str value)
{
    put_without_numbers(writer, is_id(name) ? S("*") : name);
    if (value.len) {
        put(writer, S("="));
        if (!route_keeps_value(name, value))
            put(writer, S("*"));
        else if (str_find_char(value, '/') != STR_NONE || str_find_nocase(value, S("%2F")) != STR_NONE)
            put_without_numbers(writer, value); /* a path: ?q=node/17/edit */
        else
            put(writer, value);
    }
}

/* The URL's, and that of a route in its fragment. Gives the query of the last. */
static str put_paths(struct writer *writer, const struct url *url, uint32_t blanks)
{
    put_path(writer, url_path(url), blanks);
    str fragment = url_route(url);
    if (!fragment.len)
        return url_query(url);
    str path = str_next(&fragment, '?');
    size_t slash = str_find_char(path, '/');
    put_without_numbers(writer, str_head(path, slash));
    put_path(writer, str_skip(path, slash), 0);
    return fragment;
}

void route_pattern(struct buf *out, const struct url *url, uint32_t blanks)
{
    struct writer writer = {.text = out};
    str query = put_paths(&writer, url, blanks), separator = S("?"), name, value;
    for (str rest = query; url_query_next(&rest, &name, &value); separator = S("&")) {
        put(&writer, separator);
        put_field(&writer, name, value);
    }
}

static uint64_t hash_route(const struct url *url, uint32_t blanks, bool is_stem)
{
    struct writer path = {.hash = hash64(url_origin(url), 0)};
    str query = put_paths(&path, url, blanks);
    uint64_t hash = hash_join(path.hash, 0);
    str name, value;
    for (str rest = query; url_query_next(&rest, &name, &value);) {
        if (is_stem && !route_keeps_value(name, value))
            continue;
        struct writer field = {.hash = path.hash};
        put_field(&field, name, value);
        hash += hash_join(field.hash, 1);
    }
    return hash;
}

uint64_t route_hash(const struct url *url, uint32_t blanks)
{
    return hash_route(url, blanks, false);
}

uint64_t route_path_hash(const struct url *url, uint32_t blanks)
{
    struct url path = *url;
    path.href.len = path.query_start;
    return route_hash(&path, blanks);
}

uint64_t route_stem_hash(const struct url *url, uint32_t blanks)
{
    return hash_route(url, blanks, true);
}

enum route_kind entry_route_kind(const struct entry *entry)
{
    switch (entry->reason.code) {
    case REASON_ACTION:
    case REASON_ENDS_SESSION:
    case REASON_CONTROL:
    case REASON_SORT_ORDER:
        return ROUTE_ACTION;
    case REASON_SWITCH:
        return ROUTE_SWITCH;
    case REASON_NOTICE:
        return ROUTE_NOTICE;
    case REASON_TRAP:
        return ROUTE_TRAP;
    default:
        break;
    }
    if (role_is_embedded(entry->discovery.role))
        return ROUTE_ASSET;
    return entry_is_view(entry) ? ROUTE_VIEW : ROUTE_CONTENT;
}
