/* What an address says beside that of the page which links to it. */
#include "keywords/parameters.h"
#include "keywords/phrase.h"
#include "keywords/words.h"
#include "model/media.h"
#include "model/route.h"
#include "routes/address.h"
#include "routes/address_parts.h"

static bool has_field(const struct url *url, str wanted_name, str wanted_value)
{
    FIELD_EACH (name, value, url)
        if (str_eq(name, wanted_name) && str_eq(value, wanted_value))
            return true;
    return false;
}

static bool has_field_named(const struct url *url, str wanted)
{
    FIELD_EACH (name, value, url)
        if (str_eq_nocase(name, wanted))
            return true;
    return false;
}

bool address_turns_page(const struct url *url, const struct url *page)
{
    if (!address_has_same_path(url, page))
        return false;
    bool turns = false;
    FIELD_EACH (name, value, url) {
        if (has_field(page, name, value))
            continue;
        if (!field_is_page_number(name, value))
            return false;
        turns = true;
    }
    return turns;
}

bool address_leaves_page(const struct url *url, const struct url *page)
{
    if (!address_has_same_path(url, page))
        return true;
    FIELD_EACH (name, value, url) {
        if (has_field(page, name, value))
            continue;
        if (route_keeps_value(name, value) ? has_field_named(page, name)
                                           : parameter_names_id(name) && !field_is_page_number(name, value))
            return true;
    }
    return false;
}

/* One of a list's several, as order[0] is. order[status] belongs to a record. */
static bool is_indexed_order(str name)
{
    return str_take(&name, S("order")) && (str_take(&name, S("[")) || str_take(&name, S("%5B"))) &&
           name.len && !ascii_is_alpha(name.ptr[0]);
}

static bool is_direction(str word)
{
    return str_is_one_of(word, "asc desc");
}

static bool is_sort_order(str name, str value)
{
    return phrase_of(name).all & KEYWORD_SORTING || is_direction(value) || is_indexed_order(name) ||
           (str_eq_nocase(name, S("order")) && !part_has_digit(value));
}

/* The last word that is no number, which is taken off `*text`. */
static str take_last_word(str *text)
{
    str last = str_head(*text, 0);
    for (str rest = *text, word; (word = word_next(&rest)).len;)
        last = word_is_number(word) ? last : word;
    *text = str_between(text->ptr, last.ptr);
    return last;
}

/* A column's heading leads to its own label and a direction, wherever they stand: "... ORDER BY town ASC". */
static bool sorts_by_label(str value, str label)
{
    if (!label.len || !str_ends_nocase(value, S("sc")))
        return false;
    struct buf decoded = {0};
    url_percent_decode(&decoded, value);
    str rest = buf_str(&decoded), column = take_last_word(&label);
    /* job_desc and keys.asc are names. */
    bool sorts = column.len && is_direction(take_last_word(&rest)) && rest.len &&
                 !ascii_is_among(rest.ptr[rest.len - 1], "._-") &&
                 str_eq_nocase(take_last_word(&rest), column);
    buf_release(&decoded);
    return sorts;
}

bool address_exports_page(const struct url *url, const struct url *page)
{
    str rest = url_without_query(url);
    return url_query(url).len && str_take(&rest, url_without_query(page)) && str_take(&rest, S(".")) &&
           media_is_extension(rest);
}

bool address_adjusts_page(const struct url *url, const struct url *page)
{
    if (!address_has_same_path(url, page) || !address_is_dated(url))
        return false;
    bool adjusts = false;
    FIELD_EACH (name, value, url) {
        if (has_field(page, name, value))
            continue;
        if (phrase_of(name).all & KEYWORD_DATE || part_holds_date(value) ||
            (parameter_names_id(name) && word_is_number(value)))
            return false;
        adjusts = true;
    }
    return adjusts;
}

bool address_selects_rows(const struct url *url)
{
    FIELD_EACH (name, value, url)
        if (is_sort_order(name, value) || phrase_of(name).all & KEYWORD_FILTER)
            return true;
    return false;
}

bool address_is_selection(const struct url *url)
{
    return address_count_fields(url) > 1 && !has_field_named(url, S("id"));
}

/* /index.php?title=Files on /index.php/Files. */
static bool respells_page(const struct url *url, const struct url *page)
{
    str rest = url_without_query(page), segment;
    if (address_last_blank(url) || !str_take(&rest, url_without_query(url)) ||
        !path_next_segment(&rest, &segment))
        return false;
    FIELD_EACH (name, value, url)
        if (value_hash(value) == value_hash(segment))
            return true;
    return false;
}

bool address_sorts_page(const struct url *url, str label, const struct url *page)
{
    if (!address_has_same_path(url, page) && !respells_page(url, page))
        return false;
    bool sorts = false;
    FIELD_EACH (name, value, url) {
        if (has_field(page, name, value))
            continue;
        bool names_subject = parameter_names_id(name) || keyword_flags_of(name) & KEYWORD_SUBJECT;
        if (is_sort_order(name, value) || (!names_subject && sorts_by_label(value, label)))
            sorts = true;
        else if (value.len && names_subject && url_query(page).len)
            return false; /* another list, which comes in an order of its own */
    }
    return sorts;
}

bool address_restyles_page(const struct url *url, const struct url *page, bool is_record)
{
    if (!address_has_same_path(url, page))
        return false;
    bool restyles = false;
    FIELD_EACH (name, value, url) {
        if (has_field(page, name, value))
            continue;
        if (phrase_of(name).last & KEYWORD_SETTING)
            restyles |= (is_record || has_field_named(page, name)) && !phrase_reads(phrase_of(value));
        else if (!is_record || part_has_digit(value) ||
                 phrase_of(name).last & (KEYWORD_SUBJECT | KEYWORD_ROUTE | KEYWORD_VIEW))
            return false; /* another page */
    }
    return restyles;
}

static bool is_key_of(str part, const struct url *page, uint32_t blanks)
{
    if (!part.len)
        return false;
    uint64_t hash = value_hash(part);
    for (str path = url_path(page), segment; path_next_segment(&path, &segment); blanks >>= 1)
        if (value_hash(segment) == hash)
            return blanks & 1 || part_has_digit(part);
    FIELD_EACH (name, value, page)
        if (value_hash(value) == hash && !route_keeps_value(name, value) &&
            !field_is_page_number(name, value) && !is_sort_order(name, value) &&
            !(keyword_flags_of(name) & KEYWORD_SESSION))
            return true;
    return false;
}

/* A search for what belongs to the page's record: "parent = 17", "author:17". */
static bool asks_for_id(str value, str id)
{
    if (!id.len || value.len <= id.len)
        return false;
    struct buf decoded = {0};
    url_percent_decode(&decoded, value);
    bool asks = false;
    for (str rest = buf_str(&decoded); rest.len && !asks;) {
        size_t sign = MIN(str_find_char(rest, '='), str_find_char(rest, ':'));
        rest = str_skip(rest, MIN(sign, rest.len - 1) + 1);
        str operand = rest;
        asks = str_eq(word_next(&operand), id);
    }
    buf_release(&decoded);
    return asks;
}

/* /issues/17 on /issues is a record of its own. */
static bool is_numbered_child(const struct url *url, const struct url *page)
{
    str rest = url->href;
    if (!str_take(&rest, url_without_query(page)) || url_query(url).len)
        return false;
    str_take(&rest, S("/"));
    return part_has_digit(str_next(&rest, '/')) && !rest.len;
}

uint32_t address_blanks_around_word(const struct url *url, const struct url *page)
{
    size_t slash = str_find_last(url_path(page), '/');
    str folder = str_head(url_path(page), slash), name = str_skip(url_path(page), slash);
    str rest = url_path(url), word;
    if (!folder.len || name.len < 2 || !str_take(&rest, folder) || !path_next_segment(&rest, &word) ||
        !str_eq(rest, name))
        return 0;
    uint32_t word_bit = 1;
    for (str segment; path_next_segment(&folder, &segment);)
        word_bit <<= 1;
    return ((word_bit - 1) & ~1U) | word_bit << 1;
}

bool address_is_about_page(const struct url *url, const struct url *page, uint32_t page_blanks,
                           uint32_t *blanks)
{
    if (is_numbered_child(url, page))
        return false;
    bool is_about_page = false;
    uint32_t bit = 1;
    for (str path = url_path(url), segment; path_next_segment(&path, &segment); bit <<= 1) {
        str name = str_head(segment, str_find_char(segment, '.')); /* /issues/17.atom */
        if (is_key_of(word_is_number(name) && media_is_extension(str_skip(segment, name.len + 1)) ? name
                                                                                                  : segment,
                      page, page_blanks)) {
            is_about_page = true;
            *blanks |= bit;
        }
    }
    str id = url_query(url).len ? address_record_id(page) : S("");
    FIELD_EACH (name, value, url)
        is_about_page = is_about_page || is_key_of(value, page, page_blanks) ||
                        (keyword_flags_of(name) & KEYWORD_READING && asks_for_id(value, id));
    return is_about_page;
}
