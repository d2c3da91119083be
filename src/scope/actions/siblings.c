#include "scope/actions/siblings.h"

#include "base/hash.h"
#include "base/map.h"
#include "keywords/parameters.h"
#include "scope/actions/address.h"
#include "scope/actions/label.h"

enum {
    MIN_NAMES = 3,
    MIN_TOKEN_CARRIERS = 2,
    CARRIERS_PER_EXCEPTION = 4,
    MIN_SLUG_WORDS = 2,
};

/* What is counted, each under a hash. */
enum tally_kind {
    SEEN_URL,
    SEEN_LABELLED_URL,
    ORDERED_URL,
    PLAIN_URL, /* by `keys.plain`, those that are no variant */
    ROUTE_NAMES,
    ROUTE_LABEL,
    ROUTE_RECORD,
    TOKEN_CARRIERS,
};

struct keys {
    uint64_t url;
    uint64_t route;
    uint64_t record; /* the route, with its ids but not its slugs */
    uint64_t plain;  /* the URL without its sort order, settings and first page number */
    uint64_t label;  /* the route, with the link's label */
    uint64_t token;  /* 0 for none */
    bool is_compared, is_variant, may_be_name;
};

struct comparison {
    struct map tallies;
    size_t links_without_token;
};

static size_t *tally(struct comparison *comparison, enum tally_kind kind, uint64_t hash)
{
    uint64_t key[] = {kind, hash};
    struct map_slot *slot = map_put(&comparison->tallies, (str){(const char *)key, sizeof key});
    if (!slot->value)
        slot->value = ARENA_NEW(&comparison->tallies.keys, size_t);
    return slot->value;
}

static bool is_first(struct comparison *comparison, enum tally_kind kind, uint64_t hash)
{
    return (*tally(comparison, kind, hash))++ == 0;
}

static void add_path(struct keys *keys, str path)
{
    bool has_id = false;
    keys->plain = hash64(path, 0);
    while (path.len) {
        str segment = str_next(&path, '/');
        bool is_id = address_part_is_id(segment);
        bool is_by_id = has_id || address_part_is_id(str_head(path, str_find_char(path, '/')));
        bool is_slug = !is_id && is_by_id && phrase_of(segment).count >= MIN_SLUG_WORDS;
        keys->route = hash64(is_id || is_slug ? S("") : segment, keys->route + 1);
        keys->record = is_id ? hash64(segment, keys->record) : keys->record;
        has_id = is_id;
    }
}

static void add_query(struct keys *keys, str query)
{
    for (str name, value; url_query_next(&query, &name, &value);) {
        uint64_t field = hash64(value, hash64(name, 0));
        keyword_flags flags = keyword_flags_of(name);
        bool is_command = !(flags & KEYWORD_OBJECT && address_part_is_id(value)) &&
                          (flags & KEYWORD_MODE || parameter_names_command(name));
        keys->route += is_command ? field : hash64(name, 0);
        keys->record += is_command ? 0 : field;
        if (!address_field_makes_variant(name, value) &&
            !(flags & KEYWORD_PAGING && str_is_one_of(value, "0 1")))
            keys->plain += field;
    }
}

static struct keys keys_of(const struct url *url, const struct address *address)
{
    struct keys keys = {.url = hash64(url->href, 0), .is_compared = true, .is_variant = address->is_variant};
    add_path(&keys, url_path(url));
    add_query(&keys, url_query(url));
    keys.record += keys.route;
    keys.token = address->token;
    return keys;
}

/* Commands carry a token in any case, so only the links that seem to read tell whose it is. */
static void count_token(struct comparison *comparison, const struct keys *keys, const struct address *address,
                        const struct label *label)
{
    if (!label->has_text || label->order || address->suspicion || address->is_file)
        return;
    if (keys->token)
        ++*tally(comparison, TOKEN_CARRIERS, keys->token);
    else
        comparison->links_without_token++;
}

static struct keys count_link(struct comparison *comparison, const struct link *link)
{
    struct address address = address_of(&link->url, link->role != ROLE_PAGE);
    struct keys keys = keys_of(&link->url, &address);
    if (!(link->flags & LINK_IS_ANCHOR))
        return keys;
    struct label label = label_of(link);
    keys.label = hash64(link->label, keys.route);
    keys.may_be_name = label_may_be_name(&label, link);
    if (is_first(comparison, SEEN_URL, keys.url))
        ++*tally(comparison, ROUTE_RECORD, keys.record);
    if (!keys.is_variant)
        ++*tally(comparison, PLAIN_URL, keys.plain);
    if (label.order == ORDER_CERTAIN || link->flags & LINK_SCRIPTED_METHOD)
        ++*tally(comparison, ORDERED_URL, keys.url);
    if (label.is_blank || !is_first(comparison, SEEN_LABELLED_URL, keys.url + keys.label))
        return keys;
    count_token(comparison, &keys, &address, &label);
    if (is_first(comparison, ROUTE_LABEL, keys.label) && keys.may_be_name && label.order < ORDER_LIKELY &&
        is_first(comparison, ROUTE_NAMES, keys.url))
        ++*tally(comparison, ROUTE_NAMES, keys.route);
    return keys;
}

static bool is_session_token(struct comparison *comparison, uint64_t token, const struct keys *page)
{
    size_t carriers = *tally(comparison, TOKEN_CARRIERS, token);
    return carriers >= (token == page->token ? 1U : MIN_TOKEN_CARRIERS) &&
           carriers >= CARRIERS_PER_EXCEPTION * comparison->links_without_token;
}

static unsigned traits_of(struct comparison *comparison, const struct keys *keys, const struct keys *page)
{
    unsigned traits = 0;
    if (*tally(comparison, ROUTE_LABEL, keys->label) > 1)
        traits |= TRAIT_CONTROL;
    else if (keys->may_be_name && *tally(comparison, ROUTE_NAMES, keys->route) >= MIN_NAMES &&
             *tally(comparison, ROUTE_RECORD, keys->record) == 1)
        traits |= TRAIT_NAME;
    if (keys->token && is_session_token(comparison, keys->token, page))
        traits |= TRAIT_SESSION_TOKEN;
    if (keys->is_variant && (keys->plain == page->plain || *tally(comparison, PLAIN_URL, keys->plain)))
        traits |= TRAIT_VARIANT;
    if (keys->route == page->route)
        traits |= TRAIT_SAME_ROUTE;
    if (*tally(comparison, ORDERED_URL, keys->url))
        traits |= TRAIT_ORDERED;
    return traits;
}

uint8_t *siblings_compare(struct arena *arena, const struct url *page, const struct link *links, size_t count)
{
    struct comparison comparison = {0};
    struct address page_address = address_of(page, false);
    struct keys page_keys = keys_of(page, &page_address), *keys = mem_zeroed(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        if (links[i].url.href.len && links[i].role != ROLE_MENTION && url_same_origin(&links[i].url, page))
            keys[i] = count_link(&comparison, &links[i]);
    uint8_t *traits = arena_zeroed(arena, count, sizeof *traits);
    for (size_t i = 0; i < count; i++)
        if (keys[i].is_compared)
            traits[i] = (uint8_t)traits_of(&comparison, &keys[i], &page_keys);
    free(keys);
    map_release(&comparison.tallies);
    return traits;
}
