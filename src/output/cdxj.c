#include "output/cdxj.h"

#include <inttypes.h>

#include "model/media.h"
#include "output/text.h"

enum {
    TIMESTAMP_DIGITS = 14
};

static str without_www(str host)
{
    str rest = host;
    if (!str_take(&rest, S("www")))
        return host;
    while (rest.len && ascii_is_digit(rest.ptr[0]))
        rest = str_skip(rest, 1);
    return str_take(&rest, S(".")) ? rest : host;
}

static void add_reversed_host(struct buf *out, str host)
{
    for (size_t dot; (dot = str_find_last(host, '.')) != STR_NONE; host.len = dot) {
        buf_add(out, str_skip(host, dot + 1));
        buf_add_char(out, ',');
    }
    buf_add(out, host);
}

/* By name; parameters of one name keep their order. */
static int compare_parameters(const void *a, const void *b)
{
    str left = *(const str *)a;
    str right = *(const str *)b;
    int order =
        str_compare(str_head(left, str_find_char(left, '=')), str_head(right, str_find_char(right, '=')));
    return order ? order : COMPARE(left.ptr, right.ptr);
}

static void add_sorted_query(struct buf *out, str query)
{
    VEC(str) parameters = {0};
    while (query.len)
        VEC_PUSH(&parameters, str_next(&query, '&'));
    if (parameters.count)
        qsort(parameters.items, parameters.count, sizeof(str), compare_parameters);
    VEC_EACH (parameter, &parameters) {
        buf_add_char(out, parameter == parameters.items ? '?' : '&');
        buf_add(out, *parameter);
    }
    VEC_RELEASE(&parameters);
}

void cdxj_add_key(struct buf *out, str href)
{
    struct buf lower = {0};
    struct url url;
    for (size_t i = 0; i < href.len; i++)
        buf_add_char(&lower, ascii_lower(href.ptr[i]));
    if (url_from_href(str_of(buf_cstr(&lower)), &url) && url_is_http(&url)) {
        add_reversed_host(out, without_www(url_host(&url)));
        buf_add(out, str_skip(url_origin(&url), url.host_end));
        buf_add_char(out, ')');
        buf_add(out, url_path(&url));
        add_sorted_query(out, url_query(&url));
    } else {
        buf_add(out, href);
    }
    buf_release(&lower);
}

void cdxj_add_line(struct buf *out, const struct scanned_record *record, const char *file_name)
{
    cdxj_add_key(out, record->url);
    buf_add_char(out, ' ');
    for (size_t i = 0, end = out->len + TIMESTAMP_DIGITS; i < record->date.len && out->len < end; i++)
        if (ascii_is_digit(record->date.ptr[i]))
            buf_add_char(out, record->date.ptr[i]);
    buf_add(out, S(" {\"url\":"));
    json_add_string(out, record->url);
    json_add_member(out, "mime", media_essence(record->content_type));
    json_add_member(out, "status", record->status.len ? record->status : S("200"));
    json_add_member(out, "digest", record->payload_digest);
    buf_printf(out, ",\"length\":%" PRIu64 ",\"offset\":%" PRIu64, record->length, record->offset);
    json_add_member(out, "filename", str_of(file_name));
    buf_add(out, S("}\n"));
}
