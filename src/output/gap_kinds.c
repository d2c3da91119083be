/* Which entries are signs of a gap, and what closes each kind. */
#include "base/placeholder.h"
#include "keywords/phrase.h"
#include "keywords/words.h"
#include "model/route.h"
#include "output/gaps.h"

enum {
    MIN_SERIES = 3, /* fewer are an odd link, and no route */
};

/* --- Which entries count. --- */

static bool is_content(const struct entry *entry)
{
    return entry_route_kind(entry) == ROUTE_CONTENT && entry->discovery.role != ROLE_ACTION;
}

static bool is_wanted(const struct entry *entry)
{
    return is_content(entry) || entry_route_kind(entry) == ROUTE_ASSET;
}

/* A verb and at most its object, as in "Edit file". A title that starts with a verb says more. */
static bool is_command(str label)
{
    struct phrase phrase = phrase_of(label);
    return phrase.count <= 2 && !phrase.has_number && phrase.all & (KEYWORD_COMMAND | KEYWORD_LOGOUT);
}

/* Its label is the very key that its address asks for, as "1001" on ?id=1001. That is a name even if alone.
 */
static bool is_linked_by_id(const struct entry *entry)
{
    keyword_flags adjusts =
        KEYWORD_PAGING | KEYWORD_SORTING | KEYWORD_SETTING | KEYWORD_VIEW | KEYWORD_FILTER;
    str label = entry->discovery.label;
    struct buf key = {0};
    bool is_key = false;
    for (str rest = url_query(&entry->url), name, value; !is_key && url_query_next(&rest, &name, &value);) {
        key.len = 0;
        url_percent_decode(&key, value);
        is_key = label.len && str_eq(buf_str(&key), label) && !route_keeps_value(name, value) &&
                 !(phrase_of(name).all & adjusts);
    }
    buf_release(&key);
    return is_key;
}

static bool is_only_form(const struct entry *entry)
{
    return entry->discovery.trail.is_only_form;
}

/* The headings of a table and the languages in a menu have names too, but only set something. */
static bool may_open_record(const struct entry *entry)
{
    str rest = url_query(&entry->url), name, value;
    bool only_sets = rest.len > 0;
    while (only_sets && url_query_next(&rest, &name, &value))
        only_sets = (phrase_of(name).all & (KEYWORD_SORTING | KEYWORD_SETTING)) != 0;
    return !only_sets;
}

static bool is_named_record(const struct entry *entry)
{
    bool is_name = entry_is_named(entry) || is_linked_by_id(entry) ||
                   (is_only_form(entry) && entry->discovery.label.len);
    return is_name && !is_command(entry->discovery.label) && may_open_record(entry);
}

static bool is_named_error(const struct entry *entry)
{
    return entry_is_named(entry) && !entry_is_current(entry);
}

/* --- Which gaps hold, given all that is stored. --- */

/* A record that has a stored page under the same name or number lacks nothing. */
static bool lacks_names(const struct gaps *gaps, const struct gap *gap)
{
    VEC_EACH (sample, &gap->samples)
        if (!gaps_have_name(gaps, sample->discovery.label) &&
            !(is_linked_by_id(sample) && gaps_have_part(gaps, sample->discovery.label)))
            return true;
    return false;
}

/* A value may be the path of its record's page: ?page=posts%2Fplan. */
static str last_segment_of(str part)
{
    for (size_t slash; (slash = str_find_nocase(part, S("%2F"))) != STR_NONE && slash + 3 < part.len;)
        part = str_skip(part, slash + 3);
    return part;
}

/* What sets its address apart from another of its route is its record's id. */
static bool has_stored_id(const struct gaps *gaps, const struct entry *entry, const struct entry *other)
{
    for (str rest = url_target(&entry->url), others = url_target(&other->url); rest.len;) {
        str part = url_next_part(&rest);
        if (!str_eq(part, url_next_part(&others)) &&
            (gaps_have_part(gaps, part) || gaps_have_part(gaps, last_segment_of(part))))
            return true;
    }
    return false;
}

/*
 * A list repeats a control in each of its rows, where a page has each of its filters once. Small ids recur by
 * chance, so half of the samples are enough.
 */
static bool lacks_records(const struct gaps *gaps, const struct gap *gap)
{
    size_t lacking = 0, count = gap->samples.count;
    for (size_t i = 0; i < count; i++)
        if (!has_stored_id(gaps, &gap->samples.items[i], &gap->samples.items[(i + 1) % count]))
            lacking++;
    return gap->repeats + 1 >= MIN_SERIES && 2 * lacking >= count;
}

static bool is_whole_route(const struct gaps *gaps, const struct gap *gap)
{
    return gap->count >= MIN_SERIES && !gaps_have_route(gaps, gap->samples.items);
}

/* --- What closes them. --- */

static void add_option(struct gaps *gaps, struct gap *gap, str option, struct buf *value)
{
    VEC_PUSH_IN(&gaps->arena, &gap->options, option);
    VEC_PUSH_IN(&gaps->arena, &gap->options, arena_take_buf(&gaps->arena, value));
}

static void add_number(struct gaps *gaps, struct gap *gap, str option, uint64_t number)
{
    struct buf value = {0};
    buf_add_u64(&value, number);
    add_option(gaps, gap, option, &value);
}

static void raise_depth(struct gaps *gaps, struct gap *gap)
{
    add_number(gaps, gap, S("--depth"), gap->max_depth);
}

static void raise_url_limit(struct gaps *gaps, struct gap *gap)
{
    add_number(gaps, gap, S("--url-limit"), gaps->requested);
}

static void lift_quota(struct gaps *gaps, struct gap *gap)
{
    add_number(gaps, gap, S("--quota"), 0);
}

static void add_patterns(struct gaps *gaps, struct gap *gap, str option)
{
    VEC_EACH (shape, &gap->urls.shapes) {
        struct buf pattern = {0};
        url_shape_write(&pattern, shape);
        add_option(gaps, gap, option, &pattern);
    }
}

static void allow_route(struct gaps *gaps, struct gap *gap)
{
    add_patterns(gaps, gap, S("--allow-action"));
}

/* --include narrows the whole crawl, so it must also name what the crawl holds already. */
static void include_route(struct gaps *gaps, struct gap *gap)
{
    if (gaps->has_many_directories)
        return;
    VEC_EACH (directory, &gaps->directories) {
        struct buf pattern = {0};
        buf_add_char(&pattern, '^');
        regex_add_literal(&pattern, *directory);
        add_option(gaps, gap, S("--include"), &pattern);
    }
    add_patterns(gaps, gap, S("--include"));
}

static void add_host(struct gaps *gaps, struct gap *gap)
{
    struct buf origin = {0};
    buf_add(&origin, url_origin(&gap->samples.items[0].url));
    add_option(gaps, gap, S("--host"), &origin);
}

static void keep_views(struct gaps *gaps, struct gap *gap)
{
    VEC_PUSH_IN(&gaps->arena, &gap->options, S("--views"));
    VEC_PUSH_IN(&gaps->arena, &gap->options, S("keep"));
}

/* Of the number or the masked secret that `text` starts with, or 0. */
static size_t open_length(str text)
{
    if (placeholder_find(str_head(text, PLACEHOLDER_LENGTH)) == 0)
        return PLACEHOLDER_LENGTH;
    size_t length = 0;
    while (length < text.len && (ascii_is_digit(text.ptr[length]) || text.ptr[length] == '*'))
        length++;
    return length;
}

/* The query may name the command, so it stays. Only its numbers and secrets are left open. */
static void add_address_pattern(struct buf *pattern, str address)
{
    str path = str_head(address, str_find_char(address, '?')), rest = str_skip(address, path.len);
    regex_add_literal(pattern, path);
    while (rest.len) {
        size_t length = open_length(rest);
        if (length)
            buf_add(pattern, word_is_number(str_head(rest, length)) ? S("[0-9]+") : S("[^&]+"));
        else
            regex_add_literal(pattern, str_head(rest, 1));
        rest = str_skip(rest, MAX(length, 1));
    }
    buf_add_char(pattern, '$');
}

static bool has_option(const struct gap *gap, str option)
{
    VEC_EACH (each, &gap->options)
        if (str_eq(*each, option))
            return true;
    return false;
}

/* The cause begins with the method and the address of the request. */
static void allow_request(struct gaps *gaps, struct gap *gap, str rest)
{
    str_next_word(&rest);
    str address = str_next_word(&rest);
    struct buf value = {0};
    if (str_find(rest, S("--allow-action")) != STR_NONE) {
        buf_add_char(&value, '^');
        add_address_pattern(&value, address);
        add_option(gaps, gap, S("--allow-action"), &value);
    } else if (str_find(rest, S("robots.txt")) != STR_NONE && !has_option(gap, S("--no-robots"))) {
        VEC_PUSH_IN(&gaps->arena, &gap->options, S("--no-robots"));
    } else if (str_find(rest, S("on another origin")) != STR_NONE && !has_option(gap, S("--assets"))) {
        buf_add(&value, S("all"));
        add_option(gaps, gap, S("--assets"), &value);
    }
}

static void allow_requests(struct gaps *gaps, struct gap *gap)
{
    for (str rest = gap->detail; rest.len && !str_starts(rest, S(UNUSED_CONTROLS));) {
        str cause = str_head(rest, str_find(rest, S(REASON_JOINT)));
        allow_request(gaps, gap, cause);
        rest = str_skip(rest, cause.len + strlen(REASON_JOINT));
    }
}

/* A row without a reason is no gap, and only gives the table of routes its options. */
static const struct gap_kind kinds[] = {
    {REASON_ACTION, is_named_record, .reason = "linked by name, but the address looks like an action",
     .add_options = allow_route, .holds = lacks_names},
    {REASON_ACTION, is_only_form, .reason = "these records' only page is an edit form",
     .add_options = allow_route, .holds = lacks_records},
    {REASON_CONTROL, may_open_record,
     .reason = "these records' only link is a control that is not known to read", .add_options = allow_route,
     .holds = lacks_records},
    {REASON_HTTP_STATUS, is_named_error, .reason = "linked by name, but each gives an error",
     .holds = is_whole_route},
    {REASON_NOTICE, entry_is_named, .reason = "linked by name, but each gives the same notice",
     .option = "--no-trap-limits"},
    {REASON_ENDS_SESSION, .add_options = allow_route},
    {REASON_SORT_ORDER, .add_options = allow_route},
    {REASON_SWITCH, .add_options = allow_route},
    {REASON_VIEW, .add_options = keep_views},
    {REASON_OTHER_ORIGIN, .add_options = add_host},
    {REASON_DIRECTORY, entry_is_named, .reason = "linked by name, but outside the start URL's directory",
     .option = "--allow-up", .add_options = include_route},
    {REASON_ROBOTS, entry_is_named, .reason = "linked by name, but forbidden by robots.txt",
     .option = "--no-robots"},
    {REASON_TRAP, entry_is_named, .reason = "linked by name, but cut off as a trap",
     .option = "--no-trap-limits"},
    {REASON_DEPTH, is_content, .reason = "deeper than the limit", .add_options = raise_depth},
    {REASON_URL_LIMIT, is_wanted, .reason = "past the limit on URLs", .add_options = raise_url_limit},
    {REASON_QUOTA, is_wanted, .reason = "past the quota", .add_options = lift_quota},
    {REASON_NEEDS_SCRIPTS, .reason = "a script makes or loads the content", .option = "--render"},
    {REASON_REQUEST_REFUSED, .reason = "a request of the page's script was not sent",
     .add_options = allow_requests},
    {REASON_UNEXPLORED, .reason = "controls that may show more were left unused; 'hallpass list' names them"},
    {REASON_UNFINISHED, .reason = "their scripts did not finish them; 'hallpass list' says why"},
    {REASON_NOINDEX, is_content, .reason = "marked noindex, and so left out of the text outputs",
     .option = "--no-robots"},
    {REASON_INCOMPLETE, .reason = "too large or damaged, so some links or text were left out"},
    {REASON_NO_TEXT, .reason = "documents whose text could not be read; 'hallpass list' says why"},
    {REASON_NO_LOGIN, .reason = "no login was found, so only what anonymous visitors see is stored; "
                                "--login-url URL names its page"},
    {REASON_SCRIPTED_PAGER, .reason = "the list's further pages need a script or a postback"},
    {REASON_SECRET_EXPIRED, is_wanted, .reason = "the address held a secret, which no page shows any more"},
};

const struct gap_kind *gap_kind_with_code(enum reason_code code)
{
    for (const struct gap_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if (kind->code == code)
            return kind;
    return NULL;
}

const struct gap_kind *gap_kind_of(const struct entry *entry)
{
    for (const struct gap_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if (kind->code == entry->reason.code && kind->reason && (!kind->applies || kind->applies(entry)))
            return kind;
    return NULL;
}
