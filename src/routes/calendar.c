/* A calendar has no end, and most of its pages are blank: they differ from each other in their dates alone.
 */
#include "keywords/phrase.h"
#include "keywords/words.h"
#include "routes/address.h"
#include "routes/address_parts.h"
#include "routes/routes_private.h"

enum {
    MIN_BLANK_RUN = 8,         /* pages in a row; a roster may well have one name for a week */
    MAX_BLANK_DAYS = 10 * 365, /* of both directions together */
    DAYS_A_MONTH = 28,
    MAX_STEP_DAYS = 93,
    SECONDS_A_DAY = 24 * 60 * 60,
};

struct date {
    uint64_t year, month, day;
};

/* Months of 31 days are exact enough to measure a step. 0 without a year. */
static uint64_t count_days(struct date date)
{
    return date.year ? (date.year * 12 + date.month) * 31 + date.day : 0;
}

/* 2024-05-03, 2024/05 or 20240503. Week numbers and other orders give no year. */
static struct date date_in(str text)
{
    struct date date = {0};
    uint64_t *parts[] = {&date.year, &date.month, &date.day}, number = 0;
    size_t count = 0;
    for (str word; count < COUNT_OF(parts) && (word = word_next(&text)).len;) {
        if (!count && word.len == 8 && word_is_year(str_head(word, 4)) && str_to_u64(word, &number))
            return (struct date){number / 10000, number / 100 % 100, number % 100};
        if (count ? word.len > 2 || !word_is_number(word) : !word_is_year(word)) {
            if (count)
                break;
            continue;
        }
        (void)str_to_u64(word, parts[count++]);
    }
    return count > 1 ? date : (struct date){0};
}

/* Of the date that the address names; 0 if that cannot be read. */
static uint64_t day_of(const struct url *url)
{
    struct date fields = {0};
    FIELD_EACH (name, value, url) {
        uint64_t number = 0;
        if (part_is_timestamp(value) && str_to_u64(str_head(value, 10), &number))
            return number / SECONDS_A_DAY;
        struct date date = date_in(value);
        if (date.year)
            return count_days(date);
        if (!(phrase_of(name).all & KEYWORD_DATE) || !str_to_u64(value, &number))
            continue;
        if (word_is_year(value))
            fields.year = number;
        else if (ascii_lower(name.ptr[0]) == 'm') /* month, Monat, mois, mes */
            fields.month = number;
        else
            return 0;
    }
    return count_days(fields.year ? fields : date_in(url_path(url)));
}

/* The days from the page's own to the nearest other date that it links to; 0 if that is unknown. */
static uint64_t step_of(const struct survey *survey, uint64_t day)
{
    uint64_t path = route_path_hash(&survey->page->url, 0), step = 0;
    for (const struct link *link = survey->links; day && link < survey->links + survey->link_count; link++) {
        if (link->role != ROLE_PAGE || !link->url.href.len || route_path_hash(&link->url, 0) != path)
            continue;
        uint64_t other = day_of(&link->url), distance = MAX(other, day) - MIN(other, day);
        if (other && distance && (!step || distance < step))
            step = distance;
    }
    return step;
}

static bool is_blank(struct routes *routes, uint64_t calendar, uint64_t text, uint64_t step)
{
    if (account_of(routes, calendar)->identical >= MIN_BLANK_RUN)
        add_verdict(routes, FINDING_BLANK, text);
    if (has_verdict(routes, FINDING_BLANK, text))
        return true;
    /* A month's page names the months beside it, so its text recurs only after a year. */
    return count_fact(routes, FACT_UNDATED, text) + 1 >= MIN_REPEATS && step >= DAYS_A_MONTH;
}

void calendar_note_page(struct routes *routes, struct survey *survey, const struct document *document,
                        enum yield yield)
{
    const struct entry *page = survey->page;
    if (document->kind != DOCUMENT_HTML || !address_is_dated(&page->url))
        return;
    uint64_t calendar = ~route_path_hash(&page->url, 0), day = day_of(&page->url);
    uint64_t text = hash_join(calendar, document->fingerprint.undated);
    bool is_idle = yield <= YIELD_NUMBERS && !survey->has_new_image && !entry_is_named(page);
    record_answer(routes, calendar, is_idle ? YIELD_NOTHING : YIELD_WORDS, (uint32_t)text);
    bool is_known_day = day && count_fact(routes, FACT_DAY, hash_join(calendar, day));
    /* The same date under other settings, and nothing new on it. */
    bool is_repeat = is_known_day && yield == YIELD_NOTHING;
    uint64_t step = is_idle ? step_of(survey, day) : 0;
    survey->is_blank = is_idle && (is_blank(routes, calendar, text, step) || is_repeat);
    if (survey->is_blank && !is_known_day)
        survey->blank_cost = (uint32_t)(MIN(step, MAX_STEP_DAYS) * CREDIT / MAX_BLANK_DAYS);
}
