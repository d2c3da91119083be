#include "samples.h"

static const char *listed(const char *url, const char *listing)
{
    struct extract_input input = input_at(url, "", str_of(listing));
    const char *links = links_of(extracted(input));
    struct buf page = {0};
    extract_listing_page(&input, &page);
    struct extract_input copy = input_at(url, "text/html", buf_str(&page));
    assert_string_equal(links_of(extracted(copy)), links);
    buf_release(&page);
    return links;
}

static struct document sitemap_of(str body)
{
    struct extract_input input = input_at(PAGE_URL, "application/octet-stream", body);
    input.is_sitemap = true;
    return extracted(input);
}

static void ftp_listings_are_read_in_each_dialect(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"type=cdir; /pub\r\nType=DIR;size=1; a b\r\ntype=file; 100% #1?:<\r\n",
         "ftp://h/a%20b/ ftp://h/100%25%20%231%3F%3A%3C"},
        {"total 3\ndrwxr-xr-x 2 a b 4096 Jan 31 09:15 ..\ndrwxr-xr-x 2 0 0 4096 Jan  1  2024 2024  Q1\n",
         "ftp://h/2024%20%20Q1/"},
        {"lrwxrwxrwx 1 ftp 7 31 janv. 09:15 new -> ../old\n-rw-r--r--+ 1 a b c 5 2024-01-31 09:15 c\n",
         "ftp://h/new ftp://h/c"},
        {"-rw-r--r-- 1 ftp 10 20 Jan 31 2024 Feb 1 2024\n", "ftp://h/Feb%201%202024"},
        {"01-31-24  09:15AM       <DIR>          a b\r\n01-31-2024  21:15   1,024 c.txt\r\n",
         "ftp://h/a%20b/ ftp://h/c.txt"},
        {"type=file; ../../etc/passwd\ntype=dir; //other/..\n", "ftp://h/passwd"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(listed("ftp://h/", cases[i][0]), cases[i][1]);
}

static void gopher_menus_link_only_to_items(void **state)
{
    (void)state;
    assert_string_equal(
        listed("gopher://h/",
               "iHello\t/no\th\t70\r\n3Oops\t/no\th\t70\r\n7Find\t/no\th\t70\r\n8Talk\t/no\th\t23\r\n"
               "0<b>\t/a b?\th\t70\t+\r\n1Other\t\tg\t7070\r\nhWeb\tURL:http://w/?a&b\th\t70\r\n"
               "hScript\tURL:javascript:go()\th\t70\r\n.\r\n0After\t/no\th\t70\r\n"),
        "gopher://h/0/a%20b%3F gopher://g:7070/ http://w/?a&b");
}

static void a_listing_page_keeps_names_as_text(void **state)
{
    (void)state;
    struct extract_input input =
        input_at("gopher://h/", "", S("i<script>\xFF\t\t\t\nhGo\tURL:javascript:go()\th\t70\n"));
    struct buf page = {0};
    extract_listing_page(&input, &page);
    assert_non_null(strstr(buf_cstr(&page), "\n&#60;script&#62;\xEF\xBF\xBD\nGo\n"));
    buf_release(&page);
}

static void sitemaps_list_pages_and_indexes_list_sitemaps(void **state)
{
    (void)state;
    struct document pages =
        sitemap_of(S("\n<?xml version='1.0'?><urlset><url><loc> http://site.test/a?b&amp;c </loc>"
                     "<image:image><image:loc>/no</image:loc></image:image></url>"
                     "<url><loc><![CDATA[http://site.test/d]]></loc></url><url><loc>/cut"));
    assert_string_equal(links_of(pages), "/a?b&c /d");
    assert_int_equal(pages.links.items[0].role, ROLE_PAGE);
    struct document index =
        sitemap_of(S("<s:sitemapindex><s:sitemap><s:loc>/a</s:loc></s:sitemap></s:sitemapindex>"));
    assert_int_equal(index.links.items[0].role, ROLE_SITEMAP);
    assert_string_equal(
        links_of(sitemap_of(S("\xEF\xBB\xBFhttp://site.test/a\r\n\r\nNot found\n http://site.test/b"))),
        "/a /b");
}

static void a_gzipped_sitemap_is_unpacked(void **state)
{
    (void)state;
    str packed = S("\x1F\x8B\x08\0\0\0\0\0\0\x03\x01\x13\0\xEC\xFFhttp://site.test/a\n");
    assert_string_equal(links_of(sitemap_of(packed)), "/a");
}

static void external_entities_are_not_read(void **state)
{
    (void)state;
    const char *file = test_write(test_folder(), "outside", S("outside"));
    const char *xml =
        arena_printf(test_arena(),
                     "<!DOCTYPE u [<!ENTITY e SYSTEM 'file://%s'>]><u><url><loc>/a&e;</loc></url></u>", file);
    assert_string_equal(links_of(sitemap_of(str_of(xml))), "/a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ftp_listings_are_read_in_each_dialect),
        cmocka_unit_test(gopher_menus_link_only_to_items),
        cmocka_unit_test(a_listing_page_keeps_names_as_text),
        cmocka_unit_test(sitemaps_list_pages_and_indexes_list_sitemaps),
        cmocka_unit_test(a_gzipped_sitemap_is_unpacked),
        cmocka_unit_test(external_entities_are_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
