#include "extract/text/targets.h"

#include "extract/links.h"
#include "keywords/parameters.h"

enum {
    DESCRIPTION_LIMIT = 4096,
    MIN_TOKEN = 8,
};

/* The first valid link in the attribute, or NULL. Links before `tag` are passed for good. */
static const struct link *link_in(struct targets *targets, const struct token *tag, enum attribute attribute)
{
    if (!(tag->attributes >> attribute & 1))
        return NULL;
    const struct document *document = targets->source->document;
    const char *body = targets->source->body.ptr;
    const struct link *links = document->links.items;
    while (targets->next_link < document->links.count &&
           body + links[targets->next_link].offset < tag->name.ptr)
        targets->next_link++;
    str value = tag->values[attribute];
    for (size_t i = targets->next_link; i < document->links.count && body + links[i].offset < end_of(value);
         i++)
        if (body + links[i].offset >= value.ptr && links[i].url.href.len)
            return &links[i];
    return NULL;
}

/* An anti-forgery token is secret, and would make the page count as changed on every visit. */
static bool carries_token(const struct url *url)
{
    str name, value;
    for (str query = url_query(url); query.len && url_query_next(&query, &name, &value);)
        if (value.len >= MIN_TOKEN &&
            (str_ends_nocase(name, S("token")) || parameter_guards_against_forgery(name)))
            return true;
    return false;
}

static bool start_link_on_page(struct targets *targets, str href)
{
    struct source *source = targets->source;
    struct url url;
    struct url_extras extras;
    if (href.len == 1 || !afford_url(source, &source->base) ||
        resolve_attribute(source, href, &url, &extras) != URL_OK)
        return false;
    writer_start_link(targets->writer, url.href, extras.fragment);
    return true;
}

static bool start_contact_link(struct targets *targets, str href)
{
    if (!str_starts_nocase(href, S("mailto:")) && !str_starts_nocase(href, S("tel:")))
        return false;
    struct buf url = {0};
    url_percent_encode(&url, source_decode(targets->source, href, IN_ATTRIBUTE), "!$%&'()*+,/:;=?@");
    writer_start_link(targets->writer, buf_str(&url), S(""));
    buf_release(&url);
    return true;
}

bool targets_start_link(struct targets *targets, const struct token *anchor)
{
    const struct link *link = link_in(targets, anchor, ATTRIBUTE_HREF);
    if (!link) {
        str href = trimmed(token_value(anchor, ATTRIBUTE_HREF));
        return str_starts(href, S("#")) ? start_link_on_page(targets, href)
                                        : start_contact_link(targets, href);
    }
    if (carries_token(&link->url))
        return false;
    writer_start_link(targets->writer, link->url.href, link->fragment);
    return true;
}

void targets_write_image(struct targets *targets, const struct token *image)
{
    /* Where a script loads the image, `src` is a placeholder. */
    static const enum attribute choices[] = {ATTRIBUTE_DATA_SRC,      ATTRIBUTE_DATA_LAZY_SRC,
                                             ATTRIBUTE_DATA_ORIGINAL, ATTRIBUTE_SRC,
                                             ATTRIBUTE_SRCSET,        ATTRIBUTE_DATA_SRCSET};
    const struct link *link = NULL;
    for (size_t i = 0; !link && i < COUNT_OF(choices); i++)
        link = link_in(targets, image, choices[i]);
    struct source *source = targets->source;
    str description = source_keep_line(
        source, source_decode(source, token_value(image, ATTRIBUTE_ALT), IN_ATTRIBUTE), DESCRIPTION_LIMIT);
    if (link)
        writer_image(targets->writer, description, link->url.href);
    else
        writer_text(targets->writer, description, end_of(description));
}
