#include "scope/traps/shape.h"

#include "base/hash.h"
#include "keywords/keywords.h"
#include "keywords/parameters.h"
#include "keywords/words.h"
#include "scope/traps/seen.h"

enum {
    MAX_RECORD_ID = 7, /* in digits; counters stay below it, and random numbers seldom do */
    MIN_RANDOM_NUMBER = 9,
    MIN_SESSION_ID = 16,
    COMPARED_SEGMENTS = 32,
};

uint64_t shape_origin(const struct url *url)
{
    return hash64(url_origin(url), 0);
}

uint64_t shape_path(const struct url *url)
{
    return hash64(str_head(url->href, MIN(url->query_start, str_find_char(url->href, ';'))), 0);
}

uint64_t shape_kind(const struct shape *shape)
{
    return seen_join(shape->pattern, shape->names);
}

bool shape_is_plain(const struct url *url)
{
    str path = url_path(url);
    for (size_t i = 0; i < path.len; i++)
        if (path.ptr[i] == ';' || (path.ptr[i] == '/' && word_is_year(str_head(str_skip(path, i + 1), 4))))
            return false;
    return url->query_start == url->href.len;
}

static str take_while(str *rest, bool digits)
{
    size_t end = 0;
    while (end < rest->len && ascii_is_digit(rest->ptr[end]) == digits)
        end += rest->ptr[end] == '%' ? 3 : 1;
    str taken = str_head(*rest, end);
    *rest = str_skip(*rest, end);
    return taken;
}

static bool is_between(str digits, uint64_t least, uint64_t most)
{
    uint64_t number = 0;
    return str_to_u64(digits, &number) && number >= least && number <= most;
}

/* 2024/05, 2024-W07, 05-2024 or 20240503. */
static bool holds_date(str text)
{
    str previous = S("");
    while (text.len) {
        str gap = take_while(&text, false), digits = take_while(&text, true);
        bool is_pair =
            gap.len <= 3 && ((word_is_year(previous) && digits.len <= 2 && is_between(digits, 1, 53)) ||
                             (previous.len == 2 && is_between(previous, 1, 31) && word_is_year(digits)));
        if (is_pair || (digits.len == 8 && word_is_year(str_head(digits, 4)) &&
                        is_between(str_head(str_skip(digits, 4), 2), 1, 12)))
            return true;
        previous = digits;
    }
    return false;
}

/* Seconds or milliseconds since 1970, from 2001 to 2033. */
static bool is_timestamp(str text)
{
    return (text.len == 10 || text.len == 13) && text.ptr[0] == '1' && word_is_number(text);
}

static void add_token(struct shape *shape, str name, bool is_session)
{
    if (!shape->has_session)
        shape->token_name = hash64(name, shape->origin);
    shape->has_session |= is_session;
}

static bool is_absolute(str value)
{
    return str_starts(value, S("http")) && (str_find(str_head(value, 8), S(":")) != STR_NONE ||
                                            str_find_nocase(str_head(value, 8), S("%3A")) != STR_NONE);
}

static bool is_address(str value)
{
    return str_starts(value, S("/")) || str_starts_nocase(value, S("%2F")) || is_absolute(value);
}

static void add_field(struct shape *shape, str name, str value)
{
    keyword_flags flags = keyword_flags_of(name), last = 0, all = 0;
    bool is_number = word_is_number(value), is_random = word_is_random(value), names_id = false;
    if (flags & KEYWORD_SESSION && (is_random || value.len >= MIN_SESSION_ID)) {
        add_token(shape, name, true);
        return;
    }
    if (is_address(value) && parameter_names_way_back(name)) {
        add_token(shape, name, true);
        shape->leads_on |= is_absolute(value);
        return;
    }
    for (str rest = name, word; (word = word_next(&rest)).len; all |= last) {
        if (word_is_number(word))
            continue;
        last = keyword_flags_of(word);
        names_id = str_ends_nocase(word, S("id"));
    }
    bool is_record_id = names_id && is_number && value.len <= MAX_RECORD_ID;
    /* Two programs count their records each for itself. */
    uint64_t key = hash64(name, shape->origin),
             setting = hash64(value, is_record_id ? key + shape->pattern : key);
    bool chooses_view = last & (KEYWORD_DISPATCH | KEYWORD_MODE | KEYWORD_VIEW) && !is_number && !is_random;
    shape->names += chooses_view ? setting : key;
    if (shape->setting_count < SHAPE_SETTING_LIMIT)
        shape->settings[shape->setting_count++] = setting;
    if (is_random || (is_number && value.len >= MIN_RANDOM_NUMBER))
        add_token(shape, name, false);
    else
        shape->without_tokens += setting;
    shape->has_record_id |= is_record_id;
    bool sorts = all & (KEYWORD_SORTING | KEYWORD_FILTER) || str_is_one_of(value, "asc desc prev");
    shape->has_sorting |= sorts;
    shape->without_sorting += sorts ? 0 : setting;
    shape->has_paging |= last & KEYWORD_PAGING && is_number;
    shape->is_dated |=
        all & KEYWORD_DATE || (!names_id && !is_random && (holds_date(value) || is_timestamp(value)));
}

static void add_fields(struct shape *shape, str fields)
{
    for (str name, value; url_query_next(&fields, &name, &value);)
        add_field(shape, name, value);
}

static void add_to_pattern(struct shape *shape, str segment)
{
    do {
        shape->pattern = hash64(take_while(&segment, false), shape->pattern);
        shape->has_number |= take_while(&segment, true).len > 0;
    } while (segment.len);
}

static void add_path(struct shape *shape, str path)
{
    uint64_t without_tokens = shape->origin;
    for (bool is_first = true; str_take(&path, S("/")); is_first = false) {
        str fields = str_head(path, str_find_char(path, '/'));
        path = str_skip(path, fields.len);
        str segment = str_next(&fields, ';');
        add_fields(shape, fields);

        if (word_is_random(segment)) {
            add_token(shape, is_first ? S("/") : S("//"), false);
            segment = S("0");
        }
        without_tokens = hash64(segment, without_tokens);
        add_to_pattern(shape, segment);
        if (is_first && path.len)
            shape->folder = shape->pattern;
        shape->is_dated |= (keyword_flags_of(segment) & KEYWORD_DATE) != 0;
    }
    shape->without_tokens += without_tokens;
}

void shape_init(struct shape *shape, const struct url *url)
{
    uint64_t origin = shape_origin(url);
    *shape = (struct shape){.origin = origin, .path = shape_path(url), .pattern = origin, .folder = origin};
    add_path(shape, url_path(url));
    shape->is_dated |= !shape->token_name && holds_date(url_path(url));
    add_fields(shape, url_query(url));
}

bool shape_repeats_segment(const struct url *url)
{
    str recent[COMPARED_SEGMENTS] = {0};
    size_t count = 0;
    for (str rest = url_path(url); rest.len;) {
        str segment = str_next(&rest, '/'), name = segment;
        if (!segment.len || take_while(&name, false).len < segment.len)
            continue;
        for (size_t i = 0; i < COMPARED_SEGMENTS; i++)
            if (str_eq(recent[i], segment))
                return true;
        recent[count++ % COMPARED_SEGMENTS] = segment;
    }
    return false;
}
