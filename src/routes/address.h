/* What the parts of an address say, alone or beside the address of the page that links to it. */
#pragma once

#include "url/url.h"

/* Without parameters, and without a segment that may start a date. */
bool address_is_plain(const struct url *url);
bool address_is_dated(const struct url *url);
/* A file that a server hands out as it is: a known extension, and no query. */
bool address_is_static(const struct url *url);
/* Whether the last thing that it names is known to read, or is a part of a record. */
bool address_reads(const struct url *url);
/* A command such as action=edit. */
bool address_has_verb(const struct url *url);

enum address_verb {
    ADDRESS_SILENT,
    ADDRESS_EDITS,
    ADDRESS_ACTS, /* as /edit/7/publish and /edit.php?id=7&delete=1 do */
};

/* Only a whole segment, name or value counts. In /editactive.php the word starts another command. */
enum address_verb address_strongest_verb(const struct url *url);

/* A parameter such as pageId=17. */
bool address_has_record_id(const struct url *url);
/* A parameter such as page=2, or segments such as /page/2. */
bool address_has_page_number(const struct url *url);
/* That number; 0 if there is none. */
uint64_t address_page_number(const struct url *url);
/* Whether `label` is the value of a parameter that is no id, date or page number: "50" for limit=50. */
bool address_has_amount(const struct url *url, str label);
/* The same for every way in which sites escape it. */
uint64_t value_hash(str value);
/* Takes a value up to its next comma. */
str value_next_item(str *value);
/* A value that looks made up for the occasion, or a return address. */
bool value_is_token(str value);
bool address_has_token(const struct url *url);
/* A parameter that names a whole URL to go on to. */
bool address_leads_away(const struct url *url);
/* Its only parameter is an address on another host, as an exit page's is. */
bool address_only_leads_away(const struct url *url);
/* A hash of the values that are words and name no subject, and so may be commands. */
uint64_t address_wording(const struct url *url);
unsigned address_count_fields(const struct url *url);
/* Its segments and values that are numbers. */
unsigned address_count_ids(const struct url *url);
/* It sets a filter or picks a saved one, which a site may keep for the session: ?set_filter=1, ?query_id=3.
 */
bool address_chooses_filter(const struct url *url);
/* A hash of all the numbers in its path and query. */
uint64_t address_numbers(const struct url *url);
/* One id of its own, a number or a random word, and no parameter that selects or adjusts anything. */
bool address_is_bare_id(const struct url *url, const struct url *page);
/* A record's number, and a word that may say what to do with it: /notes/17/star. */
bool address_goes_past_id(const struct url *url);

/* The bit of the path's last segment as a blank; 0 if that is a program's name. */
uint32_t address_last_blank(const struct url *url);
/* Percent-encoded, and without a slash after it. */
str address_last_segment(const struct url *url);

static inline bool address_has_same_path(const struct url *url, const struct url *page)
{
    return str_eq(url_without_query(url), url_without_query(page));
}

/* The page itself under another page number. */
bool address_turns_page(const struct url *url, const struct url *page);
/* Another path, or on the same one another command or record: one script may serve a whole site. */
bool address_leaves_page(const struct url *url, const struct url *page);
/* The page's path with a file's extension, and a query: /chart.pdf?month=5 on /chart. */
bool address_exports_page(const struct url *url, const struct url *page);
/* The page itself at the same date, with another setting. */
bool address_adjusts_page(const struct url *url, const struct url *page);
/* It has a sort order or a filter, as a list does. */
bool address_selects_rows(const struct url *url);
/* Several parameters, none of which is plainly its record's id. */
bool address_is_selection(const struct url *url);
/* The page itself in another order. */
bool address_sorts_page(const struct url *url, str label, const struct url *page);
/* The page itself in another style. On a list, a style that is only added may be a filter. */
bool address_restyles_page(const struct url *url, const struct url *page, bool is_record);
/* For /db/shop/compact/people on /db/shop/people, the bits of the page's segments in it; otherwise 0. */
uint32_t address_blanks_around_word(const struct url *url, const struct url *page);
/* Whether it holds what names the page: its id, or its title. Adds the segments that do so to `*blanks`. */
bool address_is_about_page(const struct url *url, const struct url *page, uint32_t page_blanks,
                           uint32_t *blanks);
