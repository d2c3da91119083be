#include "config/values.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "config/hints.h"
#include "config/loader.h"
#include "config/patterns.h"
#include "config/totp_key.h"

enum {
    MAX_COUNT = 2000000000,
    MAX_SECONDS = 10000000,
};

bool has_control_character(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (((unsigned char)text.ptr[i] < ' ' && text.ptr[i] != '\t') || text.ptr[i] == 0x7F)
            return true;
    return false;
}

str scheme_prefix(str text)
{
    size_t slash = str_find_char(text, '/');
    if (slash == STR_NONE || slash == 0 || text.ptr[slash - 1] != ':')
        return S("");
    if (str_starts(str_skip(text, slash), S("//")))
        return str_head(text, slash + 2);
    enum scheme scheme; /* browsers forgive a missing slash */
    return scheme_from_name(str_head(text, slash - 1), &scheme) ? str_head(text, slash + 1) : S("");
}

bool url_as_typed(struct loader *loader, str text, const char *scheme, struct url *url,
                  struct url_extras *extras)
{
    text = str_trim(text);
    str shown = str_find_char(text, '@') == STR_NONE ? str_head(text, 200) : S("...@...");
    bool is_path = str_starts(text, S("/")) || str_starts(text, S("."));
    str full = scheme_prefix(text).len
                   ? text
                   : str_of(arena_printf(loader->arena, "%s://%.*s", scheme, STR_ARG(text)));
    switch (is_path ? URL_INVALID : url_parse(loader->arena, full, NULL, url, extras)) {
    case URL_OK:
        return true;
    case URL_OTHER_SCHEME:
        return refuse(loader, "cannot fetch '%.*s'; the schemes are http, https, ftp, ftps and gopher",
                      STR_ARG(shown));
    case URL_TOO_LONG:
        return refuse(loader, "the URL is longer than the limit of %d bytes", URL_LENGTH_LIMIT);
    default:
        return refuse(loader, "'%.*s' is not a URL; write it as https://example.org/path%s", STR_ARG(shown),
                      shown.ptr == text.ptr ? "" : ", and give a name and password with --user");
    }
}

static bool parse_url(struct loader *loader, const struct option *option, str text, struct value *value)
{
    const char *scheme = value->written.layer == LAYER_IMPORTED ? "http" : "https";
    if (!url_as_typed(loader, text, scheme, &value->url, &value->extras))
        return false;
    if ((value->extras.user.len || value->extras.password.len) && !(option->traits & TAKES_USERINFO))
        return refuse(loader, "this URL cannot hold a name or password; give them with --user");
    if (option->kind == KIND_WEB_URL && !url_is_http(&value->url))
        return refuse(loader, "needs an http or https URL");
    return true;
}

static bool parse_origin(struct loader *loader, const struct option *option, str text, struct value *value)
{
    size_t host_start = scheme_prefix(text).len;
    str host = str_skip(text, host_start);
    value->subdomains = (option->traits & TAKES_WILDCARD) && str_take(&host, S("*."));
    if (str_find_char(host, '*') != STR_NONE || str_find_char(host, ',') != STR_NONE)
        return refuse(loader, "name one origin at a time, as https://wiki.example.org%s",
                      option->traits & TAKES_WILDCARD ? " or https://*.example.org" : "");
    const char *plain =
        arena_printf(loader->arena, "%.*s%.*s", STR_ARG(str_head(text, host_start)), STR_ARG(host));
    if (!parse_url(loader, option, str_of(plain), value))
        return false;
    if (url_target(&value->url).len > 1)
        return refuse(loader, "an origin has no path; write %.*s", STR_ARG(url_origin(&value->url)));
    return true;
}

static bool parse_flag(struct loader *loader, str text, struct value *value)
{
    value->number = str_is_one_of(text, "true yes on 1");
    return value->number || str_is_one_of(text, "false no off 0") ||
           refuse(loader, "can only be true or false");
}

static bool parse_number(struct loader *loader, const struct option *option, str text, struct value *value)
{
    unsigned max = option->max ? option->max : MAX_COUNT;
    if (str_to_u64(text, &value->number) && value->number >= option->min && value->number <= max)
        return true;
    return refuse(loader, "'%.*s' is not a whole number from %u to %u", STR_ARG(text), option->min, max);
}

/* Digits with at most one point. Unlike strtod, it takes no sign, exponent or "nan". */
static bool take_decimal(str *rest, double *number)
{
    double digits = 0, divisor = 1;
    bool after_point = false, has_digit = false;
    for (; rest->len; *rest = str_skip(*rest, 1)) {
        char c = rest->ptr[0];
        if (c == '.' && !after_point) {
            after_point = true;
        } else if (ascii_is_digit(c)) {
            digits = digits * 10 + (c - '0');
            divisor *= after_point ? 10 : 1;
            has_digit = true;
        } else {
            break;
        }
    }
    *number = digits / divisor;
    return has_digit;
}

static bool parse_seconds(struct loader *loader, const struct option *option, str text, struct value *value)
{
    str rest = text;
    if (!take_decimal(&rest, &value->seconds) || rest.len || !(value->seconds <= MAX_SECONDS))
        return refuse(loader, "'%.*s' is not a number of seconds up to %d, such as 30 or 0.5", STR_ARG(text),
                      MAX_SECONDS);
    return value->seconds > 0 || !(option->traits & ABOVE_ZERO) ||
           refuse(loader, "must be more than 0 seconds");
}

static bool parse_size(struct loader *loader, str text, struct value *value)
{
    str unit = text;
    double bytes = 0;
    bool has_number = take_decimal(&unit, &bytes);
    unit = str_trim(unit);
    size_t power = unit.len ? str_find_char(S("kmgt"), ascii_lower(unit.ptr[0])) : STR_NONE;
    if (power != STR_NONE) {
        bytes *= (double)(UINT64_C(1024) << (10 * power));
        unit = str_skip(unit, 1);
    }
    if (!has_number || (unit.len && !str_is_one_of(unit, "b ib")) || !(bytes < 0x1p62) ||
        (bytes > 0 && bytes < 1))
        return refuse(loader, "'%.*s' is not a size, such as 4096, 500K, 10M or 1.5G", STR_ARG(text));
    value->number = (uint64_t)bytes;
    return true;
}

static bool parse_choice(struct loader *loader, const struct option *option, str word, uint64_t *index)
{
    *index = 0;
    for (str rest = str_of(option->choices); rest.len; ++*index)
        if (str_eq_nocase(word, str_next_word(&rest)))
            return true;
    return refuse(loader, "'%.*s' is not one of: %s%s", STR_ARG(word), option->choices,
                  hint_for_choice(loader, option, word));
}

static bool parse_choices(struct loader *loader, const struct option *option, str text, struct value *value)
{
    while (text.len) {
        str word = str_trim(str_next(&text, ','));
        uint64_t index = 0;
        if (word.len && !parse_choice(loader, option, word, &index))
            return false;
        value->number |= (uint64_t)(word.len > 0) << index;
    }
    return value->number || refuse(loader, "needs at least one of: %s", option->choices);
}

static bool holds_certificate(const char *path)
{
    struct buf text = {0};
    struct error error;
    bool holds = file_read(path, 16 * MIB, &text, &error) &&
                 str_find(buf_str(&text), S("CERTIFICATE-----")) != STR_NONE;
    buf_release(&text);
    return holds;
}

static bool parse_path(struct loader *loader, const struct option *option, struct value *value)
{
    struct written *written = &value->written;
    bool is_stdin = option->id == OPTION_INPUT && str_eq(written->text, S("-"));
    bool is_on_path = option->kind == KIND_PROGRAM && str_find_char(written->text, '/') == STR_NONE;
    if (written->layer == LAYER_YAML && !is_stdin && !is_on_path)
        written->text = str_of(path_beside(loader, written->location.file, written->text));
    if (option->kind != KIND_READABLE_FILE)
        return true;
    const char *path = written->text.ptr;
    struct stat status;
    if (access(path, R_OK) != 0 || stat(path, &status) != 0)
        return refuse(loader, "cannot read %s: %s", path, strerror(errno));
    if (option->id == OPTION_CACERT && S_ISREG(status.st_mode) && !holds_certificate(path))
        return refuse(loader, "%s holds no certificate; name the authority's PEM file", path);
    return !S_ISDIR(status.st_mode) || refuse(loader, "%s is a folder; name a file", path);
}

static bool parse_header(struct loader *loader, str text, struct value *value)
{
    bool has_colon = str_find_char(text, ':') != STR_NONE;
    value->name = str_trim(str_next(&text, ':'));
    value->content = str_trim(text);
    if (!has_colon || !str_is_token(value->name))
        return refuse(loader, "write a header as 'Name: value'");
    if (str_is_one_of(value->name, "Content-Length Transfer-Encoding"))
        return refuse(loader, "hallpass sets %.*s itself; leave it out", STR_ARG(value->name));
    return true;
}

static bool parse_field(struct loader *loader, str text, struct value *value)
{
    bool has_indicator = str_find_char(text, '=') != STR_NONE;
    value->name = str_next(&text, '=');
    value->content = text;
    return (has_indicator && value->name.len) || refuse(loader, "write a field as NAME=VALUE");
}

static bool parse_regex(struct loader *loader, const struct option *option, str text, struct value *value)
{
    if (option->traits & MATCHES_URLS && value->written.layer != LAYER_IMPORTED &&
        !check_is_no_glob(loader, text))
        return false;
    value->regex = pattern_from_perl(loader, text);
    return value->regex != NULL;
}

static bool parse_by_kind(struct loader *loader, const struct option *option, struct value *value)
{
    str text = value->written.text;
    bool is_free_text = option->kind == KIND_TEXT || option->kind == KIND_FIELD || option->kind == KIND_REGEX;
    if (!text.len && !(option->traits & MAY_BE_EMPTY))
        return refuse(loader, "needs a value, and this one is empty");
    if (!is_free_text && has_control_character(text))
        return refuse(loader, "the value holds a line break or another control character; remove it");
    switch (option->kind) {
    case KIND_FLAG:
        return parse_flag(loader, str_trim(text), value);
    case KIND_NUMBER:
        return parse_number(loader, option, str_trim(text), value);
    case KIND_SECONDS:
        return parse_seconds(loader, option, str_trim(text), value);
    case KIND_SIZE:
        return parse_size(loader, str_trim(text), value);
    case KIND_CHOICE:
        return parse_choice(loader, option, str_trim(text), &value->number);
    case KIND_CHOICES:
        return parse_choices(loader, option, text, value);
    case KIND_PATH:
    case KIND_READABLE_FILE:
    case KIND_PROGRAM:
        return parse_path(loader, option, value);
    case KIND_URL:
    case KIND_WEB_URL:
        return parse_url(loader, option, text, value);
    case KIND_ORIGIN:
        return parse_origin(loader, option, str_trim(text), value);
    case KIND_REGEX:
        return parse_regex(loader, option, text, value);
    case KIND_HEADER:
        return parse_header(loader, text, value);
    case KIND_FIELD:
        return parse_field(loader, text, value);
    case KIND_TOTP_KEY:
        return parse_totp_key(loader, text, value);
    default:
        return true;
    }
}

bool value_parse(struct loader *loader, enum option_id id, struct written written, struct value *value)
{
    written.text = arena_str(loader->arena, written.text);
    *value = (struct value){.written = written};
    return parse_by_kind(loader, &options[id], value) || blame(loader, &written);
}

bool values_set(struct loader *loader, struct values *values, enum option_id id, struct written written)
{
    struct value value;
    if (!value_parse(loader, id, written, &value))
        return false;
    const struct value *earlier = values_get(values, id);
    if (earlier && earlier->written.layer > written.layer)
        return true;
    bool same_layer = earlier && earlier->written.layer == written.layer;
    if (same_layer && options[id].kind == KIND_CHOICES)
        value.number |= earlier->number;
    if (!same_layer || !(options[id].traits & REPEATS))
        values->of[id] = (struct value_list){0};
    VEC_PUSH_IN(loader->arena, &values->of[id].all, value);
    return true;
}

bool values_read_file(struct loader *loader, enum option_id id,
                      bool (*read)(struct loader *loader, const struct written *file))
{
    const struct value *file = values_get(&loader->values, id);
    return !file || read(loader, &file->written);
}

struct value *values_get(const struct values *values, enum option_id id)
{
    return values->of[id].all.count ? VEC_LAST(&values->of[id].all) : NULL;
}

static const struct value *value_or_zero(const struct values *values, enum option_id id)
{
    static const struct value zero;
    const struct value *value = values_get(values, id);
    return value ? value : &zero;
}

const char *values_text(const struct values *values, enum option_id id)
{
    return value_or_zero(values, id)->written.text.ptr;
}

bool values_flag(const struct values *values, enum option_id id)
{
    return values_number(values, id) != 0;
}

uint64_t values_number(const struct values *values, enum option_id id)
{
    return value_or_zero(values, id)->number;
}

double values_seconds(const struct values *values, enum option_id id)
{
    return value_or_zero(values, id)->seconds;
}

const struct regex *values_regex(const struct values *values, enum option_id id)
{
    return value_or_zero(values, id)->regex;
}

bool values_has(const struct values *values, enum option_id id)
{
    return options[id].kind == KIND_FLAG ? values_flag(values, id) : values_get(values, id) != NULL;
}
