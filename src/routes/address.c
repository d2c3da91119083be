#include "routes/address.h"

#include "keywords/parameters.h"
#include "keywords/phrase.h"
#include "keywords/words.h"
#include "model/media.h"
#include "model/route.h"
#include "routes/address_parts.h"

enum {
    MAX_RECORD_ID = 7, /* in digits; counters stay below it, and random numbers seldom do */
    MIN_RANDOM_NUMBER = 9,
    MAX_DATE_GAP = 3,
    MAX_AMOUNT_DIGITS = 3,
};

bool path_next_segment(str *path, str *segment)
{
    if (!str_take(path, S("/")) || !path->len)
        return false;
    str whole = str_head(*path, str_find_char(*path, '/'));
    *path = str_skip(*path, whole.len);
    *segment = str_next(&whole, ';');
    return true;
}

bool part_has_digit(str text)
{
    for (size_t i = 0; i < text.len; i += text.ptr[i] == '%' ? 3 : 1)
        if (ascii_is_digit(text.ptr[i]))
            return true;
    return false;
}

bool address_is_plain(const struct url *url)
{
    str path = url_path(url);
    for (size_t i = 0; i < path.len; i++)
        if (path.ptr[i] == ';' || (path.ptr[i] == '/' && word_is_year(str_head(str_skip(path, i + 1), 4))))
            return false;
    return url->query_start == url->href.len;
}

static str take_while(str *rest, bool digits)
{
    size_t end = 0;
    while (end < rest->len && ascii_is_digit(rest->ptr[end]) == digits)
        end += rest->ptr[end] == '%' ? 3 : 1;
    str taken = str_head(*rest, end);
    *rest = str_skip(*rest, end);
    return taken;
}

static bool is_between(str digits, uint64_t least, uint64_t most)
{
    uint64_t number = 0;
    return digits.len <= 2 && str_to_u64(digits, &number) && number >= least && number <= most;
}

bool part_holds_date(str text)
{
    for (str previous = S(""); text.len;) {
        str gap = take_while(&text, false), digits = take_while(&text, true);
        bool is_pair = (word_is_year(previous) && is_between(digits, 1, 53)) ||
                       (previous.len == 2 && is_between(previous, 1, 31) && word_is_year(digits));
        if ((is_pair && gap.len <= MAX_DATE_GAP) || (digits.len == 8 && word_is_year(str_head(digits, 4)) &&
                                                     is_between(str_head(str_skip(digits, 4), 2), 1, 12)))
            return true;
        previous = digits;
    }
    return false;
}

bool part_is_timestamp(str text)
{
    return (text.len == 10 || text.len == 13) && text.ptr[0] == '1' && word_is_number(text);
}

bool address_is_dated(const struct url *url)
{
    FIELD_EACH (name, value, url)
        if (phrase_of(name).all & KEYWORD_DATE || (!parameter_names_id(name) && !word_is_random(value) &&
                                                   (part_holds_date(value) || part_is_timestamp(value))))
            return true;
    bool is_random = false;
    for (str path = url_path(url), segment; path_next_segment(&path, &segment);) {
        if (keyword_flags_of(segment) & KEYWORD_DATE)
            return true;
        is_random |= word_is_random(segment);
    }
    return !is_random && part_holds_date(url_path(url));
}

static bool is_program(const struct url *url)
{
    return keyword_flags_of(url_extension(url)) & KEYWORD_SCRIPT;
}

bool address_is_static(const struct url *url)
{
    return !url_query(url).len && !is_program(url) && media_type_of_url(url).len;
}

bool field_is_page_number(str name, str value)
{
    if (!word_is_number(value) || !(phrase_of(name).last & KEYWORD_PAGING))
        return false;
    for (str word; (word = word_next(&name)).len;)
        if (str_is_one_of(word, "per pro par por")) /* per_page */
            return false;
    return true;
}

static bool may_be_command(str name, str value)
{
    return !part_has_digit(value) && !value_is_token(value) &&
           !(phrase_of(name).all & (KEYWORD_SUBJECT | KEYWORD_SORTING | KEYWORD_FILTER | KEYWORD_PAGING));
}

static bool words_read(str text)
{
    return phrase_names_view(phrase_of(text));
}

static bool path_reads(const struct url *url)
{
    bool reads = false;
    for (str path = url_path(url), segment; path_next_segment(&path, &segment);) {
        str name = str_next(&segment, '.');
        if (keyword_flags_of(name) & (KEYWORD_LIBRARY | KEYWORD_SOURCE) && !url_query(url).len &&
            !part_has_digit(url_path(url)))
            return true;
        if (!part_has_digit(name) || phrase_of(name).count)
            reads = words_read(name) && !(url_query(url).len && str_eq_nocase(name, S("index")));
    }
    return reads;
}

bool address_reads(const struct url *url)
{
    bool has_reading_command = false, has_other_words = false;
    FIELD_EACH (name, value, url) {
        keyword_flags last = phrase_of(name).last;
        bool is_command = route_keeps_value(name, value);
        if ((is_command && (words_read(value) || last & KEYWORD_VIEW)) ||
            (phrase_of(name).count == 1 && last & KEYWORD_READING && !(last & KEYWORD_OBJECT)) ||
            last & KEYWORD_PART)
            has_reading_command = true;
        else if (parameter_names_command(name))
            return false;
        else
            has_other_words |= is_command || may_be_command(name, value);
    }
    return has_reading_command || (!has_other_words && path_reads(url));
}

bool address_has_verb(const struct url *url)
{
    FIELD_EACH (name, value, url)
        if (parameter_names_command(name) && phrase_of(value).all & KEYWORD_ANY_VERB && !words_read(value))
            return true;
    return false;
}

static enum address_verb verb_of(str word)
{
    keyword_flags flags = keyword_flags_of(word);
    return acts_at_once(flags) ? ADDRESS_ACTS : flags & KEYWORD_EDITING ? ADDRESS_EDITS : ADDRESS_SILENT;
}

enum address_verb address_strongest_verb(const struct url *url)
{
    enum address_verb verb = ADDRESS_SILENT;
    for (str path = url_path(url), segment; path_next_segment(&path, &segment);)
        verb = MAX(verb, verb_of(str_head(segment, str_find_char(segment, '.'))));
    FIELD_EACH (name, value, url)
        verb = verb_of(name) == ADDRESS_ACTS ? ADDRESS_ACTS : MAX(verb, verb_of(value));
    return verb;
}

bool address_chooses_filter(const struct url *url)
{
    FIELD_EACH (name, value, url) {
        struct phrase words = phrase_of(name);
        /* Beside another id it only tells which list that record was found in. */
        bool picks_saved = parameter_names_id(name) && address_count_ids(url) == 1;
        if (words.all & KEYWORD_SELECTION && (words.all & KEYWORD_STORING || picks_saved))
            return true;
    }
    return false;
}

str address_record_id(const struct url *url)
{
    FIELD_EACH (name, value, url)
        if (parameter_names_id(name) && word_is_number(value) && value.len <= MAX_RECORD_ID)
            return value;
    return S("");
}

bool address_has_record_id(const struct url *url)
{
    return address_record_id(url).len;
}

/* Empty if it has none. */
static str find_page_number(const struct url *url)
{
    FIELD_EACH (name, value, url)
        if (field_is_page_number(name, value))
            return value;
    for (str path = url_path(url), previous = S(""), segment; path_next_segment(&path, &segment);
         previous = segment)
        if (field_is_page_number(previous, segment))
            return segment;
    return S("");
}

bool address_has_page_number(const struct url *url)
{
    return find_page_number(url).len;
}

uint64_t address_page_number(const struct url *url)
{
    uint64_t number = 0;
    return str_to_u64(find_page_number(url), &number) ? number : 0;
}

bool address_has_amount(const struct url *url, str label)
{
    if (!word_is_number(label) || label.len > MAX_AMOUNT_DIGITS || str_eq(label, find_page_number(url)))
        return false;
    FIELD_EACH (name, value, url)
        if (str_eq(value, label) && !parameter_names_id(name) && !(keyword_flags_of(name) & KEYWORD_DATE))
            return true;
    return false;
}

static bool is_absolute(str value)
{
    return str_starts(value, S("http")) && (str_find(str_head(value, 8), S(":")) != STR_NONE ||
                                            str_find_nocase(str_head(value, 8), S("%3A")) != STR_NONE);
}

bool value_is_token(str value)
{
    return word_is_random(value) || (word_is_number(value) && value.len >= MIN_RANDOM_NUMBER) ||
           str_starts(value, S("/")) || str_starts_nocase(value, S("%2F")) || is_absolute(value);
}

bool address_has_token(const struct url *url)
{
    FIELD_EACH (name, value, url)
        if (value_is_token(value))
            return true;
    for (str path = url_path(url), segment; path_next_segment(&path, &segment);)
        if (word_is_random(segment))
            return true;
    return false;
}

bool address_leads_away(const struct url *url)
{
    FIELD_EACH (name, value, url)
        if (is_absolute(value) && parameter_names_way_back(name))
            return true;
    return false;
}

bool address_only_leads_away(const struct url *url)
{
    return address_count_fields(url) == 1 && address_leads_away(url) &&
           str_find_nocase(url_query(url), url_host(url)) == STR_NONE && !media_url_is_document(url);
}

uint64_t address_wording(const struct url *url)
{
    uint64_t hash = 0;
    FIELD_EACH (name, value, url)
        if (may_be_command(name, value))
            hash += hash64(value, 0);
    return hash;
}

unsigned address_count_fields(const struct url *url)
{
    unsigned count = 0;
    for (str rest = url_query(url), name, value; url_query_next(&rest, &name, &value);)
        count++;
    return count;
}

unsigned address_count_ids(const struct url *url)
{
    unsigned count = 0;
    for (str path = url_path(url), segment; path_next_segment(&path, &segment);)
        count += word_is_number(segment);
    FIELD_EACH (name, value, url)
        count += word_is_number(value);
    return count;
}

uint64_t address_numbers(const struct url *url)
{
    uint64_t hash = 0;
    for (str rest = url_target(url); rest.len;) {
        take_while(&rest, false);
        str digits = take_while(&rest, true);
        hash = digits.len ? hash64(digits, hash) : hash;
    }
    return hash;
}

bool address_is_bare_id(const struct url *url, const struct url *page)
{
    unsigned count = 0;
    /* The ids in the path that it shares with its list are those of their parents. */
    bool is_shared = true;
    for (str path = url_path(url), own = url_path(page), segment, other;
         path_next_segment(&path, &segment);) {
        is_shared = is_shared && path_next_segment(&own, &other) && str_eq(segment, other);
        count += !is_shared && (word_is_number(segment) || word_is_random(segment));
    }
    FIELD_EACH (name, value, url) {
        if (route_keeps_value(name, value))
            continue;
        if (!parameter_names_id(name))
            return false;
        count++;
    }
    return count == 1;
}

bool address_goes_past_id(const struct url *url)
{
    bool has_id = false;
    str last = S("");
    for (str path = url_path(url); path_next_segment(&path, &last);)
        has_id |= word_is_number(last);
    if (has_id && !part_has_digit(last))
        return true;
    bool has_word = false;
    FIELD_EACH (name, value, url) {
        has_id |= word_is_number(value);
        has_word |= value.len && may_be_command(name, value);
    }
    return has_id && has_word;
}

uint32_t address_last_blank(const struct url *url)
{
    uint32_t last = 0, bit = 1;
    for (str path = url_path(url), segment; path_next_segment(&path, &segment); bit <<= 1)
        last = bit;
    return is_program(url) ? 0 : last;
}

str address_last_segment(const struct url *url)
{
    str last = S("");
    for (str path = url_path(url); path_next_segment(&path, &last);)
        continue;
    return last;
}

str value_next_item(str *value)
{
    size_t comma = str_find_char(*value, ','), escaped = str_find_nocase(*value, S("%2C"));
    str item = str_head(*value, MIN(comma, escaped));
    *value = str_skip(*value, item.len + (escaped < comma ? 3 : 1));
    return item;
}

uint64_t value_hash(str value)
{
    uint64_t hash = 0;
    while (value.len) {
        int escaped = str_escaped_byte(value), byte = escaped < 0 ? (uint8_t)value.ptr[0] : escaped;
        hash = hash_join(hash, byte == '+' || byte == '_' ? ' ' : (uint64_t)byte);
        value = str_skip(value, escaped < 0 ? 1 : 3);
    }
    return hash;
}
