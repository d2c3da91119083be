/* Gives a signed address one key, however often the site signs it anew. */
#include "model/variant.h"
#include "request/secrets/secrets_private.h"

static str value_named(const struct fields *fields, str name)
{
    VEC_EACH (field, fields)
        if (str_eq(field->name, name))
            return field->value;
    return S("");
}

static void bind_field(struct findings *findings, const struct url *url, struct placeholder placeholder,
                       str value)
{
    findings_bind(findings, url, str_of(placeholder.text), value, true);
    findings->has_secret_links = true;
    str token = findings_decode(findings, value);
    if (mask_suits_token(token))
        mask_name(findings_add_token(findings, token, false), placeholder.text, false);
}

/* The label is a part of the key, in case the signature alone tells two files apart. */
void signatures_mask_link(struct page *page, const struct url *served, struct link *link)
{
    struct fields live, masked;
    if (!link->url.href.len || !url_same_origin(served, &page->call.request.url) ||
        !url_signed_subject(served) || !url_fields(served, &live) || !url_fields(&link->url, &masked))
        return;
    struct findings *findings = &page->findings;
    str subject = str_of(arena_printf(
        &findings->arena, "%llx", (unsigned long long)hash64(link->label, url_signed_subject(&link->url))));
    struct buf href = {0};
    const char *copied = link->url.href.ptr;
    VEC_EACH (field, &masked) {
        if (!field->value.len || !field_belongs_to_signature(*field))
            continue;
        struct placeholder placeholder = placeholder_of(subject, field->name);
        bind_field(findings, served, placeholder, value_named(&live, field->name));
        buf_add(&href, str_between(copied, field->value.ptr));
        buf_add(&href, str_of(placeholder.text));
        copied = field->value.ptr + field->value.len;
    }
    buf_add(&href, str_skip(link->url.href, (size_t)(copied - link->url.href.ptr)));
    if (!url_from_href(arena_take_buf(&findings->arena, &href), &link->url))
        link->url = (struct url){0};
}
