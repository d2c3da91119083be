/*
 * Finds the secrets in a page's links, and names their placeholders.
 *
 * A session's token gets a placeholder made of its name, so a page keeps its key from one login to the next.
 * Any other secret gets one made of its value, so addresses that differ stay different.
 */
#include "keywords/parameters.h"
#include "keywords/secrets.h"
#include "request/secrets/secrets_private.h"

enum {
    MAX_TAG_LENGTH = 1024,
    MAX_PATH_KEYS = 16, /* of one page; more are the ids of a list */
};

/* A random value in a parameter that is named for a secret. */
struct candidate {
    const struct url *url;
    str name, value;
    size_t count;
};

struct link_secrets {
    struct page *page;
    enum occasion occasion;
    const struct url *sought; /* what was asked for, before any login */
    struct map by_value;
    size_t page_links; /* on the page's own origin */
    VEC(str) path_keys;
};

/* With the parameters of the path, as in ";jsessionid=". */
static str parameters_of(const struct url *url)
{
    return str_skip(url_target(url), MIN(str_find_char(url_path(url), ';'), url_path(url).len));
}

static bool is_named_for_secret(str name)
{
    return name_is_session_id(name) || parameter_guards_against_forgery(name) || name_is_token(name);
}

static bool is_declared_feed(const struct page *page, const struct link *link)
{
    if (link->syntax != SYNTAX_ATTRIBUTE)
        return false;
    str body = buf_str(&page->content->memory);
    str before = str_skip(str_head(body, link->offset), link->offset - MIN(link->offset, MAX_TAG_LENGTH));
    str after = str_head(str_skip(body, link->offset), link->length + MAX_TAG_LENGTH);
    str tag = str_between(str_skip(before, str_find_last(before, '<')).ptr,
                          str_skip(after, str_find_char(after, '>')).ptr);
    return str_find_nocase(tag, S("rss+xml")) != STR_NONE || str_find_nocase(tag, S("atom+xml")) != STR_NONE;
}

static bool is_feed(const struct page *page, const struct link *link)
{
    return text_names_feed(url_target(&link->url)) || is_declared_feed(page, link);
}

static void add_own_token(struct findings *findings, str token)
{
    mask_name(findings_add_token(findings, token, false), placeholder_of(S(""), token).text, true);
}

static void search_parameters(struct link_secrets *secrets, const struct link *link)
{
    struct findings *findings = &secrets->page->findings;
    str name, value;
    for (str rest = parameters_of(&link->url); url_query_next(&rest, &name, &value);) {
        if (value.len < MIN_TOKEN_LENGTH || placeholder_find(value) != STR_NONE)
            continue;
        bool is_candidate = is_named_for_secret(name) || name_may_be_session_id(name);
        if (!is_candidate && !(name_is_key(name) && is_feed(secrets->page, link)))
            continue;
        value = findings_decode(findings, value);
        if (!mask_suits_token(value))
            continue;
        if (!is_candidate || (name_is_key(name) && is_feed(secrets->page, link))) {
            add_own_token(findings, value);
            continue;
        }
        struct map_slot *slot = map_put(&secrets->by_value, value);
        if (!slot->value) {
            slot->value = ARENA_NEW(&secrets->by_value.keys, struct candidate);
            *(struct candidate *)slot->value = (struct candidate){&link->url, name, value, 0};
        }
        ((struct candidate *)slot->value)->count++;
    }
}

/* The word that a segment starts with, where it is long enough for a token. */
static str token_in_segment(str segment)
{
    size_t length = 0;
    while (length < segment.len &&
           (ascii_is_alnum(segment.ptr[length]) || ascii_is_among(segment.ptr[length], "-_")))
        length++;
    return str_head(segment, length);
}

/* In "/rss/alice/KEY/" the key follows the format. In "/commits/ID/log.atom" an id comes before it. */
static void search_path(struct link_secrets *secrets, const struct link *link)
{
    str path = url_path(&link->url);
    for (str rest = path; rest.len >= MIN_TOKEN_LENGTH && secrets->path_keys.count <= MAX_PATH_KEYS;) {
        str segment = str_next(&rest, '/');
        if (segment.len < MIN_TOKEN_LENGTH)
            continue;
        str token = token_in_segment(segment), before = str_between(path.ptr, segment.ptr);
        if (!mask_suits_token(token) || placeholder_find(token) != STR_NONE)
            continue;
        if (text_names_feed(before) || (text_names_feeds_folder(before) && is_feed(secrets->page, link)))
            VEC_PUSH_IN(&secrets->by_value.keys, &secrets->path_keys, token);
    }
}

static void search_link(struct link_secrets *secrets, const struct link *link)
{
    if (!link->url.href.len || !url_same_origin(&link->url, &secrets->page->call.request.url))
        return;
    if (link->role == ROLE_PAGE)
        secrets->page_links++;
    if (url_target(&link->url).len <= MIN_TOKEN_LENGTH)
        return;
    search_parameters(secrets, link);
    search_path(secrets, link);
}

/* A value that ordinary addresses hold too is the id of the feed's subject, and no secret. */
static bool is_feed_key(const struct link_secrets *secrets, str token)
{
    const struct page *page = secrets->page;
    VEC_EACH (link, &page->document.links)
        if (str_find(link->url.href, token) != STR_NONE && !is_feed(page, link))
            return false;
    return str_find(page->call.request.url.href, token) == STR_NONE;
}

/* Outside a login, a "token" or "sid" in all links may be content, such as the id of an album. */
static bool belongs_to_session(const struct link_secrets *secrets, const struct candidate *candidate)
{
    bool is_common = 2 * candidate->count >= secrets->page_links;
    if (name_is_session_id(candidate->name))
        return true;
    if (str_find(secrets->sought->href, candidate->value) != STR_NONE)
        return false;
    if (secrets->occasion != OCCASION_PAGE && response_is_redirect(&secrets->page->call.response))
        return true;
    return is_common && candidate->count > 1 &&
           (secrets->occasion != OCCASION_PAGE || parameter_guards_against_forgery(candidate->name));
}

static void judge_candidates(struct link_secrets *secrets)
{
    struct findings *findings = &secrets->page->findings;
    for (struct map_slot *slot = NULL; (slot = map_next(&secrets->by_value, slot));) {
        const struct candidate *candidate = slot->value;
        if (belongs_to_session(secrets, candidate))
            findings_add_session_token(findings, candidate->url, candidate->name, candidate->value,
                                       secrets->occasion != OCCASION_PAGE);
        else if (is_named_for_secret(candidate->name))
            add_own_token(findings, candidate->value);
    }
    VEC_EACH (token, &secrets->path_keys)
        if (secrets->path_keys.count <= MAX_PATH_KEYS && is_feed_key(secrets, *token))
            add_own_token(findings, *token);
}

void addresses_find_secrets(struct page *page, enum occasion occasion, const struct url *sought)
{
    const struct call *call = &page->call;
    struct link_secrets secrets = {.page = page, .occasion = occasion, .sought = sought};
    struct link location = {.role = ROLE_PAGE};
    if (!response_is_redirect(&call->response)) {
        VEC_EACH (link, &page->document.links)
            search_link(&secrets, link);
    } else if (response_location(&call->response, &call->request.url, &page->arena, &location.url) ==
               URL_OK) {
        search_link(&secrets, &location);
    }
    judge_candidates(&secrets);
    map_release(&secrets.by_value);
}
