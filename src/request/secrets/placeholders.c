/* Replaces the known secrets in an address with placeholders. */
#include "request/secrets/secrets_private.h"

static bool is_plain_word(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!ascii_is_alpha(text.ptr[i]))
            return false;
    return text.len < MIN_TOKEN_LENGTH;
}

/* The scope uses the start URLs as they were given, and judges addresses by their words. */
static bool must_stay(const struct settings *settings, const struct url *url, str secret)
{
    VEC_EACH (root, &settings->scope.roots)
        if (url_same_origin(&root->url, url) && str_find(url_path(&root->url), secret) != STR_NONE)
            return true;
    return is_plain_word(secret);
}

/* A hash of a password would let it be guessed. */
static struct placeholder placeholder_for(const struct mask_match *match, struct findings *findings,
                                          str secret)
{
    if (match->kind == MASK_PASSWORD)
        return placeholder_of(S(""), S("password"));
    struct placeholder placeholder;
    memcpy(placeholder.text, match->replacement, sizeof placeholder.text);
    if (str_eq(str_of(placeholder.text), S(MASK_STARS))) {
        str token = findings_decode(findings, secret);
        placeholder = placeholder_of(S(""), token);
        if (token.len >= MIN_TOKEN_LENGTH)
            mask_name(findings_add_token(findings, token, false), placeholder.text, true);
    }
    return placeholder;
}

/*
 * Only a relative link inherits a placeholder from its page. Whoever writes one into a link must not get the
 * live value, so its first letter is percent-encoded, which is the same address to the server.
 */
static void add_served_text(struct buf *href, str text, const struct url *page_url)
{
    for (size_t at; (at = placeholder_find(text)) != STR_NONE;
         text = str_skip(text, at + PLACEHOLDER_LENGTH)) {
        buf_add(href, str_head(text, at + PLACEHOLDER_LENGTH));
        if (!str_starts(page_url->href, buf_str(href))) {
            href->len -= PLACEHOLDER_LENGTH;
            buf_printf(href, "%%%02X%.*s", text.ptr[at], PLACEHOLDER_LENGTH - 1, text.ptr + at + 1);
        }
    }
    buf_add(href, text);
}

void secrets_mask_address(struct page *page, const struct settings *settings, struct url *url)
{
    struct findings *findings = &page->findings;
    struct mask_match match;
    str rest = url_target(url);
    if (!settings->has_credentials || rest.len <= MIN_MASKED_LENGTH ||
        (!mask_find(rest, MASK_TOKEN, &match) && !url_has_placeholder(url)))
        return;
    struct buf href = {0};
    buf_add(&href, url_origin(url));
    for (; mask_find(rest, MASK_TOKEN, &match); rest = str_skip(rest, match.offset + match.length)) {
        str secret = {rest.ptr + match.offset, match.length};
        add_served_text(&href, str_head(rest, match.offset), &page->call.request.url);
        if (must_stay(settings, url, secret)) {
            buf_add(&href, secret);
            continue;
        }
        struct placeholder placeholder = placeholder_for(&match, findings, secret);
        findings_bind(findings, url, str_of(placeholder.text), secret, false);
        buf_add(&href, str_of(placeholder.text));
        findings->has_secret_links = true;
    }
    add_served_text(&href, rest, &page->call.request.url);
    if (!url_from_href(arena_str(&findings->arena, buf_str(&href)), url))
        *url = (struct url){0};
    buf_release(&href);
}

/* A plain word, such as a tenant's name in a -H header, may well be what chooses the page. */
static bool is_echo(str value)
{
    struct mask_match match;
    return !is_plain_word(value) && mask_find(value, MASK_OPTION, &match) && match.length == value.len &&
           match.is_given && str_eq(str_of(match.replacement), S(MASK_STARS));
}

void secrets_mask_redirect(struct page *page, const struct settings *settings, struct url *url)
{
    struct buf href = {0};
    const char *copied = url->href.ptr;
    str name, value;
    for (str rest = url_query(url); url_query_next(&rest, &name, &value);) {
        if (is_echo(value)) {
            buf_add(&href, str_between(copied, name.ptr));
            copied = rest.ptr;
        }
    }
    if (href.len) {
        str rest = str_skip(url->href, (size_t)(copied - url->href.ptr));
        buf_add(&href, rest);
        if (!rest.len)
            href.len--; /* the separator before the last parameter */
        url_from_href(arena_str(&page->findings.arena, buf_str(&href)), url);
    }
    buf_release(&href);
    secrets_mask_address(page, settings, url);
}
