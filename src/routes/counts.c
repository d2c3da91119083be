/* "12 votes" and "▲ 12" differ from record to record as names do, and are controls. */
#include "keywords/phrase.h"
#include "keywords/words.h"
#include "routes/address.h"
#include "routes/label.h"
#include "routes/routes_private.h"

enum {
    MAX_WORDS_OF_COUNT = 4,
};

/* A plus, or a character among Unicode's arrows, shapes and emoji. Signs such as № and € lie before those. */
static bool has_pictogram(str label)
{
    for (size_t i = 0; i + 1 < label.len; i++) {
        uint8_t first = (uint8_t)label.ptr[i], second = (uint8_t)label.ptr[i + 1];
        if (first == '+' || (first == 0xE2 && second >= 0x86) || (first == 0xF0 && second == 0x9F))
            return true;
    }
    return false;
}

/* A count stands first, or apart from the words. "Invoice 12" is a name. */
str count_in_label(str label)
{
    str rest = label, word;
    bool follows_word = false;
    while ((word = word_next(&rest)).len && !word_is_number(word))
        follows_word = text_has_letters(word);
    str before = str_trim(str_between(label.ptr, word.len ? word.ptr : label.ptr));
    if (follows_word && !(before.len && ascii_is_among(before.ptr[before.len - 1], ":?(|")))
        return S("");
    /* Thousands and fractions: 1,200 and 1.2k. */
    if (rest.len > 1 && ascii_is_among(rest.ptr[0], ",.") && ascii_is_digit(rest.ptr[1]))
        word_next(&rest);
    return word_is_year(word) || phrase_of(rest).has_number ? S("") : word;
}

bool is_unit_count(str label)
{
    return count_in_label(label).len && phrase_of(label).count == 1;
}

/*
 * "200 metres" follows "100 metres" in a list of names. A record's "7 points" is the only one on its page, or
 * has the record's own name between it and the next. `step` is the direction to look in.
 */
static bool is_in_list_of_names(const struct survey *survey, size_t index, int step)
{
    const struct link *link = &survey->links[index];
    struct row row = row_around(survey, index);
    for (const struct link *other = link; (other = row_next(row, link, other, step));) {
        if (route_hash(&other->url, 0) == route_hash(&link->url, 0))
            return true;
        if (is_named_once(other, row))
            return false;
    }
    return false;
}

/* Its address has nothing of its record's, but the same word has been seen with another number. */
static bool counts_away_from_record(const struct routes *routes, const struct survey *survey, size_t index)
{
    const struct link *link = &survey->links[index];
    return routes->options.guards_actions && is_unit_count(link->label) &&
           fact_count(routes, FACT_LABEL_WORDS, label_words_key(link)) &&
           !is_in_list_of_names(survey, index, -1) && !is_in_list_of_names(survey, index, 1);
}

/* "Open (12)" beside "Closed (30)": each tab has its own words and id. A record's "3 up" and "1 down" share
 * one. */
static bool is_tab(const struct survey *survey, size_t index)
{
    const struct link *link = &survey->links[index],
                      *end = survey->links + MIN(index + 2, survey->link_count);
    if (address_count_ids(&link->url) != 1)
        return false;
    bool has_other_words = false;
    for (const struct link *other = link - MIN(index, 1); other < end; other++) {
        if (other == link || !other->url.href.len || route_hash(&other->url, 0) != route_hash(&link->url, 0))
            continue;
        if (address_numbers(&other->url) == address_numbers(&link->url))
            return false;
        has_other_words |= label_words_key(other) != label_words_key(link);
    }
    return has_other_words;
}

bool counts_clicks(const struct routes *routes, const struct survey *survey,
                   const struct link_reading *reading)
{
    size_t index = reading->index;
    const struct link *link = &survey->links[index];
    struct phrase words = phrase_of(link->label);
    if (!words.has_number || words.count > MAX_WORDS_OF_COUNT || label_number_is_in_address(link))
        return false;
    if (words.count <= 1 && link->flags & LINK_IS_CONTROL)
        return true;
    str number = count_in_label(link->label);
    if (!number.len)
        return false;
    if (number.len <= MAX_COUNT_DIGITS && ((!words.count && has_pictogram(link->label)) ||
                                           (words.count <= 1 && address_goes_past_id(&link->url))))
        return true;
    if (reading->is_about_page && address_count_ids(&link->url) <= 1)
        return true;
    /* A tab's small id may well be that of a record near it. */
    return (stands_beside_name(survey, index) && !is_tab(survey, index)) ||
           counts_away_from_record(routes, survey, index);
}
