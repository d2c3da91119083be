/* Input: a URL on the first line, then its FTP listing, its gopher menu or, for HTTP, its sitemap. */
#include "base/utf8.h"
#include "support/documents.h"

/* The page that the mirror stores has the listing's links, and no markup of the server's. */
static void require_faithful_page(struct arena *arena, const struct extract_input *input,
                                  const struct document *listing)
{
    struct buf html = {0};
    extract_listing_page(input, &html);
    struct extract_input stored = {.url = input->url, .content_type = S("text/html")};
    stored.body = fuzz_keep(arena, &html);
    REQUIRE(utf8_is_valid(stored.body));
    struct document page = extract_checked(arena, &stored);
    REQUIRE(page.links.count == listing->links.count);
    for (size_t i = 0; i < page.links.count; i++)
        REQUIRE(str_eq(page.links.items[i].url.href, listing->links.items[i].url.href));
}

void fuzz(struct arena *arena, str input)
{
    struct url url;
    if (url_parse(arena, str_next(&input, '\n'), NULL, &url, NULL) != URL_OK)
        return;
    struct extract_input answer = {.url = &url, .body = input, .is_sitemap = url_is_http(&url)};
    struct document document = extract_checked(arena, &answer);
    if (document.kind != DOCUMENT_LISTING)
        return;
    require_faithful_page(arena, &answer, &document);
    if (url.scheme != SCHEME_GOPHER)
        VEC_EACH (link, &document.links)
            REQUIRE(str_starts(link->url.href, str_head(url.href, url.query_start)));
}
