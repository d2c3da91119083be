#include "output/url_regex.h"

#define DELIMITERS "/?&;="

/* Each matches all that those before it do. */
enum blank {
    BLANK_NONE,
    BLANK_DIGITS,
    BLANK_ANY,
};

struct part {
    str text;
    char delimiter; /* after it; NUL at the end */
};

static struct part take_part(str *rest)
{
    size_t length = 0;
    while (length < rest->len && !ascii_is_among(rest->ptr[length], DELIMITERS))
        length++;
    struct part part = {.text = str_head(*rest, length)};
    if (length < rest->len)
        part.delimiter = rest->ptr[length];
    *rest = str_skip(*rest, length + 1);
    return part;
}

str url_next_part(str *rest)
{
    return take_part(rest).text;
}

static size_t count_parts(str href)
{
    size_t count = 1;
    while (take_part(&href).delimiter)
        count++;
    return count;
}

static bool has_shape(const struct url *url, const struct url_shape *shape)
{
    str rest = url->href, sample = shape->sample;
    if (!str_starts(sample, str_head(rest, url->path_start + 1U)))
        return false;
    for (;;) {
        struct part own = take_part(&rest), other = take_part(&sample);
        if (own.delimiter != other.delimiter || (own.delimiter == '=' && !str_eq(own.text, other.text)))
            return false;
        if (!own.delimiter)
            return true;
    }
}

static bool is_number(str text)
{
    uint64_t number = 0;
    return str_to_u64(text, &number);
}

static void widen(struct url_shape *shape, str href)
{
    str sample = shape->sample;
    for (size_t i = 0; href.len || sample.len; i++) {
        str own = url_next_part(&href), other = url_next_part(&sample);
        if (!str_eq(own, other) && shape->blanks[i] != BLANK_ANY)
            shape->blanks[i] = is_number(own) && is_number(other) ? BLANK_DIGITS : BLANK_ANY;
    }
}

void url_regex_add(struct arena *arena, struct url_regex *regex, const struct url *url)
{
    VEC_EACH (shape, &regex->shapes) {
        if (has_shape(url, shape)) {
            widen(shape, url->href);
            return;
        }
    }
    if (regex->shapes.count < MAX_URL_SHAPES)
        VEC_PUSH_IN(
            arena, &regex->shapes,
            (struct url_shape){arena_str(arena, url->href), arena_zeroed(arena, count_parts(url->href), 1)});
}

void regex_add_literal(struct buf *out, str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (ascii_is_among(text.ptr[i], "\\^$.|?*+()[]{}"))
            buf_add_char(out, '\\');
        buf_add_char(out, text.ptr[i]);
    }
}

void url_shape_write(struct buf *out, const struct url_shape *shape)
{
    str rest = shape->sample;
    buf_add_char(out, '^');
    for (size_t i = 0;; i++) {
        struct part part = take_part(&rest);
        if (shape->blanks[i] == BLANK_NONE)
            regex_add_literal(out, part.text);
        else
            buf_add(out, shape->blanks[i] == BLANK_DIGITS ? S("[0-9]+") : S("[^" DELIMITERS "]*"));
        if (!part.delimiter)
            break;
        regex_add_literal(out, (str){&part.delimiter, 1});
    }
    buf_add_char(out, '$');
}
