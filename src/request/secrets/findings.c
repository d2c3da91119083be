/* Searches an answer for secrets, and keeps what was found until the answer is written. */
#include "model/media.h"
#include "request/secrets/secrets_private.h"

enum {
    SNIFF_SIZE = 1024
};

struct mask *findings_add_token(struct findings *findings, str token, bool is_lasting)
{
    VEC_PUSH_IN(&findings->arena, &findings->masks, mask_hold(token, is_lasting));
    return *VEC_LAST(&findings->masks);
}

void findings_add_session_token(struct findings *findings, const struct url *url, str name, str token,
                                bool is_lasting)
{
    struct placeholder placeholder = placeholder_of(url_origin(url), name);
    struct buf encoded = {0};
    mask_name(findings_add_token(findings, token, is_lasting), placeholder.text, false);
    url_percent_encode(&encoded, token, "!:,");
    findings_bind(findings, url, str_of(placeholder.text), buf_str(&encoded), true);
    buf_release(&encoded);
}

str binding_key(struct arena *arena, const struct url *url, str placeholder)
{
    return str_of(arena_printf(arena, "%.*s%.*s", STR_ARG(url_origin(url)), STR_ARG(placeholder)));
}

void findings_bind(struct findings *findings, const struct url *url, str placeholder, str value,
                   bool is_current)
{
    str origin = url_origin(url);
    str last = findings->bindings.count ? VEC_LAST(&findings->bindings)->key : S("");
    if (!is_current && str_take(&last, origin) && str_eq(last, placeholder))
        return;
    str key = binding_key(&findings->arena, url, placeholder);
    VEC_PUSH_IN(&findings->arena, &findings->bindings,
                (struct binding){key, arena_str(&findings->arena, value), is_current});
}

str findings_decode(struct findings *findings, str text)
{
    if (str_find_char(text, '%') == STR_NONE)
        return text;
    struct buf decoded = {0};
    url_percent_decode(&decoded, text);
    text = arena_str(&findings->arena, buf_str(&decoded));
    buf_release(&decoded);
    return text;
}

void findings_release(struct findings *findings)
{
    VEC_EACH (mask, &findings->masks)
        mask_release(*mask);
    arena_release(&findings->arena);
    *findings = (struct findings){0};
}

static bool has_control_bytes(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if ((uint8_t)text.ptr[i] < ' ' && !ascii_is_space(text.ptr[i]))
            return true;
    return false;
}

bool content_is_text(str content_type, str start)
{
    str type = media_essence(content_type);
    bool says_text = !type.len || str_starts_nocase(type, S("text/")) || str_ends_nocase(type, S("json")) ||
                     str_ends_nocase(type, S("xml")) || str_ends_nocase(type, S("yaml")) ||
                     str_ends_nocase(type, S("javascript")) || str_ends_nocase(type, S("urlencoded"));
    /* This type only says that the server does not know, as it seldom does of logs and exports. */
    if (str_eq_nocase(type, S("application/octet-stream")))
        says_text = !has_control_bytes(str_head(start, SNIFF_SIZE));
    /* Servers call many files text that are not. */
    return says_text && !str_starts(start, S("%PDF-")) &&
           str_find_char(str_head(start, SNIFF_SIZE), '\0') == STR_NONE;
}

static void find_secrets(struct page *page, enum occasion occasion, const struct url *sought)
{
    cookies_find_secrets(page, occasion);
    addresses_find_secrets(page, occasion, sought);
    assignments_find_secrets(page);
}

static void mask_fragment(struct page *page, str *fragment)
{
    struct buf masked = {0};
    mask_text(&masked, *fragment, MASK_TOKEN);
    if (!str_eq(buf_str(&masked), *fragment))
        *fragment = arena_str(&page->arena, buf_str(&masked));
    buf_release(&masked);
}

void secrets_read_page(struct page *page, const struct settings *settings, bool is_start)
{
    if (!settings->has_credentials)
        return;
    find_secrets(page, is_start ? OCCASION_START : OCCASION_PAGE, &page->call.request.url);
    VEC_EACH (link, &page->document.links) {
        struct url served = link->url;
        secrets_mask_address(page, settings, &link->url);
        signatures_mask_link(page, &served, link);
        if (link->fragment.len > MIN_MASKED_LENGTH && !settings->output.keep_secrets)
            mask_fragment(page, &link->fragment);
    }
    body_shed(page->content);
}

void secrets_read_login_step(struct page *page, const struct settings *settings, const struct url *sought)
{
    if (settings->has_credentials && !page->call.anonymous)
        find_secrets(page, OCCASION_LOGIN, sought);
}

void secrets_read_internal(struct page *page, const struct settings *settings)
{
    if (!settings->has_credentials || page->call.anonymous)
        return;
    cookies_find_secrets(page, OCCASION_PAGE);
    assignments_find_secrets(page);
}
