#include "output/post_query.h"

#include <jansson.h>

#include "base/codec.h"
#include "base/map.h"
#include "model/media.h"
#include "url/url.h"

struct flattener {
    struct buf *out;
    size_t start;
    struct map counts; /* of each name so far, in `keys` */
};

/* A name that comes again is numbered: "id", "id.2_". */
static void add_pair(struct flattener *flattener, str name, str value)
{
    struct buf *out = flattener->out;
    struct map_slot *slot = map_put(&flattener->counts, name);
    unsigned *count = slot->value = slot->value ? slot->value : ARENA_NEW(&flattener->counts.keys, unsigned);
    if (out->len > flattener->start)
        buf_add_char(out, '&');
    url_form_encode(out, name);
    if (++*count > 1)
        buf_printf(out, ".%u_", *count);
    buf_add_char(out, '=');
    url_form_encode(out, value);
}

/* Each plain value goes by the name of the nearest member. The parser bounds the depth. */
static void flatten(struct flattener *flattener, str name, json_t *value)
{
    if (json_is_object(value)) {
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
            flatten(flattener, str_of(json_object_iter_key(at)), json_object_iter_value(at));
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++)
            flatten(flattener, name, json_array_get(value, i));
    } else if (!json_is_string(value)) {
        char *text = mem_checked(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
        add_pair(flattener, name, str_of(text));
        free(text);
    } else if (json_string_length(value)) {
        add_pair(flattener, name, str_of(json_string_value(value)));
    }
}

void post_query_add(struct buf *out, str content_type, str body)
{
    str type = media_essence(content_type);
    json_t *value = body.len && str_is_one_of(type, "application/json text/plain")
                        ? json_loadb(body.ptr, body.len, 0, NULL)
                        : NULL;
    if (value) {
        struct flattener flattener = {.out = out, .start = out->len};
        flatten(&flattener, S(""), value);
        map_release(&flattener.counts);
        json_decref(value);
    } else if (str_eq_nocase(type, S("application/x-www-form-urlencoded"))) {
        url_percent_encode(out, body, "%&=+*");
    } else if (body.len) {
        buf_add(out, S("__wb_post_data="));
        base64_encode(out, body);
    }
}
