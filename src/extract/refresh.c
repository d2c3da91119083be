#include "extract/refresh.h"

#include "extract/links.h"

static str leading_digits(str text)
{
    return str_between(text.ptr, skip_any_of(text.ptr, end_of(text), "0123456789"));
}

str refresh_address(str value)
{
    const char *end = end_of(value), *delay = skip_spaces(value.ptr, end);
    const char *after_delay = skip_any_of(delay, end, "0123456789.");
    const char *at = skip_any_of(after_delay, end, ",; \t\n\r\f");
    if (after_delay == delay || at == after_delay)
        return S("");
    if (str_starts_nocase(str_between(at, end), S("url"))) {
        const char *equals = skip_spaces(at + strlen("url"), end);
        if (equals < end && *equals == '=')
            at = skip_spaces(equals + 1, end);
    }
    bool is_quoted = at < end && (*at == '"' || *at == '\'');
    return is_quoted ? str_between(at + 1, scan_for(at + 1, end, *at)) : str_between(at, end);
}

void add_refresh_header(struct source *source, str value)
{
    if (add_header_link(source, refresh_address(value), ROLE_PAGE, LINK_OPENS_PAGE))
        str_to_u64(leading_digits(trimmed(value)), &source->document->refresh_delay);
}
