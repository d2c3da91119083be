/* Input: a base URL on the first line, then a reference. */
#include "support/fuzz.h"
#include "url/ip.h"

static void require_reversible_encoding(struct arena *arena, str bytes)
{
    struct buf encoded = {0}, decoded = {0};
    url_percent_encode(&encoded, bytes, "/");
    url_percent_decode(&decoded, fuzz_keep(arena, &encoded));
    REQUIRE(str_eq(fuzz_keep(arena, &decoded), bytes));
}

static void require_sound_parts(struct arena *arena, const struct url *url)
{
    require_normal_url(arena, url);
    REQUIRE(str_starts(url_path(url), url_directory(url)));
    REQUIRE(str_ends(url_path(url), url_extension(url)));
    REQUIRE(str_ends(url_host(url), url_registrable_domain(url)));
    REQUIRE(str_find(url_path(url), S("/../")) == STR_NONE && !str_ends(url_path(url), S("/..")));
    str query = url_query(url);
    for (str name, value; url_query_next(&query, &name, &value);)
        REQUIRE(!fuzz_has_any(name, S("&=")));
}

static void resolve(struct arena *arena, str reference, const struct url *base)
{
    struct url url, slow_url;
    struct url_extras extras, slow_extras;
    enum url_result result = url_parse(arena, reference, base, &url, &extras);

    /* A tab means nothing in a URL, but keeps the parser off its shortcut. */
    struct buf with_tab = {0};
    buf_add_char(&with_tab, '\t');
    buf_add(&with_tab, reference);
    enum url_result slow = url_parse(arena, fuzz_keep(arena, &with_tab), base, &slow_url, &slow_extras);
    REQUIRE(result == slow || slow == URL_TOO_LONG);
    if (slow != URL_OK)
        return;
    REQUIRE(str_eq(url.href, slow_url.href) && str_eq(extras.fragment, slow_extras.fragment));
    require_sound_parts(arena, &url);
}

void fuzz(struct arena *arena, str input)
{
    str first_line = str_next(&input, '\n');
    struct url base;
    bool has_base = url_parse(arena, first_line, NULL, &base, NULL) == URL_OK;
    if (has_base)
        require_sound_parts(arena, &base);
    resolve(arena, input, has_base ? &base : NULL);
    require_reversible_encoding(arena, input);

    struct ip_network network;
    if (ip_network_parse(input, &network))
        REQUIRE(network.bits <= 128 && ip_network_contains(&network, &network.first));
}
