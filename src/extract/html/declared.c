#include "extract/html/declared.h"

#include "extract/html/tag_links.h"
#include "extract/script/addresses.h"

static void add_declared(struct references *references, const struct token *tag, str raw, unsigned flags)
{
    if (tag_has_scripted_method(tag) || !text_looks_like_address(trimmed(raw)))
        return;
    if (tag_holds_state(tag))
        flags |= LINK_SCRIPTED_METHOD;
    references_add(references,
                   (struct reference){.text = trimmed(raw), .role = ROLE_PAGE, .flags = (uint16_t)flags});
}

static bool is_htmx(str name, const char *own)
{
    return str_eq_nocase(str_starts_nocase(name, S("data-")) ? str_skip(name, strlen("data-")) : name,
                         str_of(own));
}

static str htmx_value(str attributes, const char *name)
{
    for (struct html_attribute attribute; html_next_attribute(&attributes, &attribute);)
        if (is_htmx(attribute.name, name))
            return str_next_word(&attribute.value);
    return S("");
}

static unsigned htmx_flags(const struct declared_reader *reader, str attributes)
{
    /* A request whose answer is thrown away is made for its effect on the server. */
    if (reader->confirming_depth || str_is_one_of(htmx_value(attributes, "hx-swap"), "none delete"))
        return LINK_SCRIPTED_METHOD;
    str pushed = htmx_value(attributes, "hx-push-url"), triggers = htmx_value(attributes, "hx-trigger");
    bool navigates = pushed.len && !str_eq(pushed, S("false"));
    return navigates || str_is_one_of(str_next(&triggers, ','), "load revealed intersect") ? 0
                                                                                           : LINK_IS_CONTROL;
}

/* A row or a card opens its record. A button, or what opens a dialog, may do anything with its address. */
static bool is_row(const struct token *tag, str attributes)
{
    if (!(tag->traits & TRAIT_BLOCK) || tag_is_button(tag))
        return false;
    for (struct html_attribute attribute; html_next_attribute(&attributes, &attribute);)
        if (str_ends_nocase(attribute.name, S("-toggle")) && str_eq_nocase(attribute.value, S("modal")))
            return false;
    return true;
}

static bool declares_address(const struct token *tag, str name)
{
    if (str_eq_nocase(name, S("data-href")))
        return tag->tag != TAG_STYLE && tag->tag != TAG_LINK;
    return str_is_one_of(name, "data-url data-link") &&
           (tag->tag == TAG_A ? tag_leads_nowhere(tag) : tag->tag == TAG_TR || tag_is_button(tag));
}

/* An anchor with the same address is a link like any other, unless htmx shows that it acts. */
static void add_htmx(struct references *references, const struct token *tag, str raw, unsigned flags)
{
    if (flags & LINK_SCRIPTED_METHOD || tag->tag != TAG_A || !str_eq(raw, token_value(tag, ATTRIBUTE_HREF)))
        add_declared(references, tag, raw, LINK_SAME_ORIGIN | flags);
}

/* Scripts write data-page-url as pageUrl. */
static bool is_opened(const struct declared_reader *reader, str name)
{
    str wanted = reader->opened.name;
    if (!wanted.len || !str_take(&name, S("data-")))
        return false;
    while (name.len && wanted.len) {
        str part = str_next(&name, '-');
        if (!str_starts_nocase(wanted, part))
            return false;
        wanted = str_skip(wanted, part.len);
        str_take(&wanted, S("-"));
    }
    return !name.len && !wanted.len;
}

/* w3-include-html, data-include */
static void add_included(struct references *references, str raw)
{
    if (text_looks_like_address(raw) && str_find_char(raw, '\'') == STR_NONE)
        references_add(references,
                       (struct reference){.text = raw, .role = ROLE_FRAME, .flags = LINK_SAME_ORIGIN});
}

/* A post is never sent. One that nobody asks for, and whose answer is shown, loads content. */
static void note_posted_content(struct document *document, str attributes)
{
    if (str_is_one_of(htmx_value(attributes, "hx-swap"), "none delete"))
        return;
    str triggers = htmx_value(attributes, "hx-trigger"), trigger = str_next(&triggers, ',');
    document->loads_body |= str_eq(trigger, S("load"));
    if (str_is_one_of(trigger, "revealed intersect"))
        document->has_scripted_pager = document->pager_posts = true;
}

void declared_read_attribute(const struct declared_reader *reader, struct references *references,
                             const struct token *tag, str attributes, const struct html_attribute *attribute)
{
    str name = attribute->name;
    bool is_opened_row = is_opened(reader, name) && is_row(tag, attributes);
    if (is_opened_row && !reader->opened.is_doubtful)
        add_declared(references, tag, attribute->value, 0);
    else if (declares_address(tag, name)) /* on a row, the other names often serve its delete button */
        add_declared(references, tag, attribute->value,
                     is_row(tag, attributes) && str_ends_nocase(name, S("href")) ? 0 : DOUBTFUL_LINK);
    else if (is_opened_row)
        add_declared(references, tag, attribute->value, DOUBTFUL_LINK);
    else if (is_htmx(name, "hx-get"))
        add_htmx(references, tag, attribute->value, htmx_flags(reader, attributes));
    else if (tag->attributes & HAS(HX_POST) && is_htmx(name, "hx-trigger"))
        note_posted_content(references->source->document, attributes);
    else if (str_ends_nocase(name, S("-include-html")) || str_eq_nocase(name, S("data-include")))
        add_included(references, trimmed(attribute->value));
}

bool declared_requests_href(const struct token *anchor, str attributes,
                            const struct html_attribute *attribute)
{
    return is_htmx(attribute->name, "hx-get") &&
           str_eq(attribute->value, token_value(anchor, ATTRIBUTE_HREF)) &&
           str_is_one_of(htmx_value(attributes, "hx-swap"), "none delete outerHTML") &&
           !htmx_value(attributes, "hx-target").len;
}

void declared_track_confirm(struct declared_reader *reader, const struct token *token)
{
    if (!reader->confirming_depth) {
        if (token->kind == TOKEN_START_TAG && !(token->traits & TRAIT_VOID)) {
            reader->confirming_element = token->name;
            reader->confirming_depth = 1;
        }
    } else if (token->kind == TOKEN_START_TAG && str_eq_nocase(token->name, reader->confirming_element)) {
        reader->confirming_depth++;
    } else if (token->kind == TOKEN_END_TAG && str_eq_nocase(token->name, reader->confirming_element)) {
        reader->confirming_depth--;
    }
}
