/* What the model knows. All of it has a fixed size, and changes only through knowledge.c's events. */
#pragma once

#include "base/map.h"
#include "routes/routes.h"
#include "routes/tally.h"

enum {
    ACCOUNT_BUCKETS = 1 << 14,
    ACCOUNT_WAYS = 4,
    SITE_COUNT = 1 << 12,
    MAX_VERDICTS = 1 << 15,
    MAX_LEFT_OUT = 1 << 18,

    CREDIT = 60000,  /* the debt at which a chain is cut off */
    MIN_REPEATS = 3, /* URLs under one label, or pages with one link */
    MANY = 8,        /* more than a record has controls on one route, or a menu has items in one folder */
    COUNT_KEY = 0,   /* all counts are one label */
};

/* The cost of a page of which a chain can afford this many. */
#define ONE_IN(count) (CREDIT / (count))

#define TRAP(cause) REASON_OF(REASON_TRAP, "trap: " cause "; to fetch it, use --no-trap-limits")
#define COMBINATION TRAP("a combination of views, of a kind that brought nothing new")

/* How much a page adds to what the crawl has read. */
enum yield {
    YIELD_NOTHING,
    YIELD_NUMBERS, /* a known text but for a number, a word or the order of a few */
    YIELD_WORDS,   /* a phrase */
    YIELD_CONTENT, /* a text, figures, a file or a name */
};

enum table {
    TABLE_FACTS,
    TABLE_BLOCKS, /* apart from the words, which are many more and would crowd them out */
    TABLE_WORDS,
    TABLE_COUNT,
};

/* What is counted in TABLE_FACTS. */
enum fact {
    FACT_LINK,        /* pages with this URL under this label */
    FACT_LABEL,       /* URLs under this label */
    FACT_LABEL_WORDS, /* the same without its digits */
    FACT_CONTROL,     /* records' URLs under this label on this route */
    FACT_ON_PAGE,
    FACT_NAMES, /* labels on this route */
    FACT_ROUTE,
    FACT_FAMILY, /* routes that differ in their last segment alone */
    FACT_LISTED, /* a name or a pager leads to addresses that are worded like this */
    FACT_VALUE,
    FACT_FOLDER,
    FACT_PAGE_READ,
    FACT_ORDINARY_SIGN,
    FACT_CLEARED, /* a doubtful request on this route, or under this label, did nothing */
    FACT_SWITCHES,
    FACT_DAY,              /* pages of a calendar for this date */
    FACT_TRIED,            /* requests to a program with this value, among so many parameters */
    FACT_UNDATED,          /* pages of a calendar with this text */
    FACT_INDEXED,          /* pages for search engines in this folder, program or origin */
    FACT_REPEATED_ON_PAGE, /* labels that earlier pages had on this route */
    FACT_NAMELESS_ROWS,    /* rows of this page that only a control on this route opens */
    FACT_NEW_ON_PAGE,      /* new labels of links on this route that repeat a value of their page */
    FACT_NESTED,           /* files deep in a nest that embed this URL */
};

/* What outlasts the run. The numbers are stored. */
enum route_finding {
    FINDING_CONTROL,
    FINDING_SWITCH,
    FINDING_FRUITFUL,
    FINDING_CUT,
    FINDING_CHOICES,  /* the route is a record's own address and one of many values */
    FINDING_CHILDREN, /* each record has other names on the route */
    FINDING_IDLE,     /* the samples of a control brought nothing */
    FINDING_BLANK,    /* the text of a calendar's page without entries */
};

/* Of a route, a group of routes, or a chain. */
struct account {
    uint64_t key;
    uint32_t debt;
    uint32_t last_text;
    uint32_t sent, left_out; /* by this worker */
    uint8_t answers;
    uint8_t without_content, without_news, identical; /* the latest answers in a row */
};

/* Origins that share one only shift each other's samples. */
struct site {
    uint16_t plain_pages, pages_since_sign, trials;
};

struct left_out {
    url_id id;
    uint32_t route, label, way; /* the ends of the keys that may reopen it */
};

struct routes {
    struct routes_options options;
    struct tally_table tables[TABLE_COUNT];
    struct account accounts[ACCOUNT_BUCKETS][ACCOUNT_WAYS];
    struct site sites[SITE_COUNT];
    struct map verdicts;
    VEC(struct left_out) left_out;
    VEC(url_id) reopened;
    struct buf journal;
    bool keeps_journal;
};

static inline uint64_t origin_hash(const struct url *url)
{
    return hash64(url_origin(url), 0);
}

static inline uint64_t entry_route_hash(const struct entry *entry)
{
    return route_hash(&entry->url, entry->discovery.blanks);
}

static inline uint64_t entry_label_hash(const struct entry *entry)
{
    return hash_join(origin_hash(&entry->url), entry->discovery.trail.label_key);
}

static inline uint64_t labelled_text(uint64_t text, const struct entry *page)
{
    return hash64(page->discovery.label, text);
}

static inline uint64_t on_page(const struct survey *survey, uint64_t key)
{
    return hash_join(survey->page->id, key);
}

/* --- knowledge.c --- */

/* True if it is new. */
bool learn_text(struct routes *routes, enum table table, uint64_t hash);
/* Returns the count before this one. */
unsigned count_fact(struct routes *routes, enum fact fact, uint64_t key);
unsigned fact_count(const struct routes *routes, enum fact fact, uint64_t key);

void add_verdict(struct routes *routes, enum route_finding finding, uint64_t key);
bool has_verdict(const struct routes *routes, enum route_finding finding, uint64_t key);

/* Valid until the next call. The least used accounts make room for new ones. */
struct account *account_of(struct routes *routes, uint64_t key);
void record_answer(struct routes *routes, uint64_t route, enum yield yield, uint32_t text);
void charge_chain(struct routes *routes, uint64_t chain, uint32_t cost);
void refund_chain(struct routes *routes, uint64_t chain, uint32_t amount);

/* --- controls.c --- */

/* Whether its label stands on several records' URLs of its route. */
bool is_control(const struct routes *routes, const struct entry *entry);
/* If so, `*blanks` becomes that of the control's route. */
bool find_control(const struct routes *routes, const struct url *url, uint32_t label_key, uint32_t *blanks);
/* Whether several URLs of its route are labelled with a count. */
bool route_has_counts(const struct routes *routes, const struct url *url, uint32_t blanks);
/* Returns whether the label is new on its route. */
bool note_control(struct routes *routes, const struct survey *survey, const struct link_reading *reading);
/* Without waiting for its label to repeat. */
void add_control(struct routes *routes, const struct url *url, const struct link_reading *reading);

/* --- standing.c --- */

bool is_in_template(const struct routes *routes, const struct entry *entry);
/* Whether nearly all its links are known under their labels, as they are not in another language. */
bool keeps_labels(const struct routes *routes, const struct document *page);
/* Whether several routes differ from its own in their last segment alone. */
bool has_siblings(const struct routes *routes, const struct url *url);
/* Whether names or pagers lead to addresses like it, so that it shows a record or a list. */
bool is_worded_like_names(const struct routes *routes, const struct url *url, uint32_t blanks);

/* --- answers.c --- */

bool is_export_of_view(const struct entry *file);

/* --- calendar.c --- */

/* Sets the survey's `is_blank` and `blank_cost`. */
void calendar_note_page(struct routes *routes, struct survey *survey, const struct document *document,
                        enum yield yield);

/* --- rows.c --- */

/* The links that may stand in one row of a list. */
struct row {
    const struct link *first, *end;
};

struct row row_around(const struct survey *survey, size_t index);
/* The link after `other`, in the direction of `step`, to another page than `link`; NULL at the row's end. */
const struct link *row_next(struct row row, const struct link *link, const struct link *other, int step);
/* Whether its label is its own in the row, as a control's is not. */
bool is_named_once(const struct link *link, struct row row);
/* Whether a link in its row leads to the same record, and has its name. */
bool stands_beside_name(const struct survey *survey, size_t index);
/* Whether it is its row's way to a record whose name is no link: "Show", before "Edit" and "Delete". */
bool stands_in_for_name(const struct survey *survey, const struct link_reading *reading);
/* Whether it opens a record's form, in a list that links nothing else to read: "Edit" beside "Delete". */
bool is_only_form(const struct routes *routes, const struct survey *survey,
                  const struct link_reading *reading);

/* --- counts.c --- */

/* Empty unless it has one number, where a count would stand. */
str count_in_label(str label);
/* "7 points", "Votes: 7". */
bool is_unit_count(str label);
/* Whether the label of this link is a tally, such as a record's votes. */
bool counts_clicks(const struct routes *routes, const struct survey *survey,
                   const struct link_reading *reading);

/* --- novelty.c --- */

/* Of all of its blocks, in order. */
uint64_t text_hash(const struct url *url, const struct text_fingerprint *print);
/* `dates` of its new figures are only the labels of a calendar's links. */
enum yield yield_of_text(struct routes *routes, const struct url *url, const struct text_fingerprint *print,
                         size_t dates);
enum yield yield_of_file(struct routes *routes, const struct entry *entry);

/* --- tools.c --- */

/* The program that serves it, or else its folder: /index.php for /index.php?title=A and /index.php/A. */
uint64_t area_of(const struct url *url);
/* Neither beside the content, nor like a record or a file. */
bool is_apart_from_content(const struct routes *routes, const struct url *url);
void tools_note_page(struct routes *routes, const struct entry *page, const struct document *document);
bool may_lead_to_tools(const struct routes *routes, const struct entry *page,
                       const struct document *document);
bool is_tool(const struct routes *routes, const struct entry *page, const struct document *document);
/* Whether a link on a tool only leads to more machinery, whatever its label. */
bool tools_lead_to_tool(const struct routes *routes, const struct entry *tool, const struct url *url);
/* Whether it has a paragraph longer than a form's help. */
bool has_prose(const struct document *document);

/* --- growth.c --- */

/* If the page repeats one above it, as under a relative link that never fails: a key for that. Otherwise 0.
 */
uint32_t growth_find_echo(struct routes *routes, const struct entry *page, const struct document *document);
void growth_describe_link(const struct survey *survey, const struct url *url, struct trail *trail);
bool growth_is_cut(struct routes *routes, const struct trail *trail);

/* --- nesting.c --- */

/* Whether it lies so deep in a nest that what it brings matters. */
bool nesting_is_counted(const struct entry *entry);
/* Sets the survey's `nest`. `is_alike` if it differs from an earlier file in numbers at most. */
void nesting_note_file(struct routes *routes, struct survey *survey, bool is_alike);
/* The same for one whose text was read. A frame that brings something is in no nest, as a page is. */
void nesting_note_page(struct routes *routes, struct survey *survey, enum yield yield);
void nesting_describe_link(const struct survey *survey, const struct link *link, struct discovery *discovery);
bool nesting_is_cut(const struct routes *routes, const struct trail *trail);

/* --- worth.c --- */

/* Whether it is taken for a view until it brings content. */
bool is_likely_view(const struct routes *routes, const struct entry *entry);
/* A record's control that the user has allowed, as to close a gap. It is content, whatever it brings. */
bool is_asked_for(const struct routes *routes, const struct entry *entry);
/* Its pages are one chain, under whatever settings. */
bool is_calendar(const struct url *url);
/* The chain that the page starts if it brings nothing. */
uint32_t new_chain(const struct entry *page);
/* The account that it is charged to; 0 if it is in no chain. */
uint64_t chain_of(const struct entry *entry);
/* Has the origin's next pages read, whatever their addresses. */
void watch_site(struct routes *routes, const struct url *url);
void note_watched_page(struct routes *routes, const struct entry *page);
/* It has brought nothing. */
void note_idle_page(struct routes *routes, const struct entry *page);

/* --- sampling.c --- */

struct answer {
    enum yield yield;
    uint64_t text; /* a hash */
    bool has_names;
    bool is_file;
    bool is_compared; /* with what it may repeat */
};

void sampling_note_answer(struct routes *routes, const struct entry *page, const struct answer *answer);
void sampling_note_verdict(struct routes *routes, const struct entry *page, enum yield yield, bool is_view);
struct reason sampling_judge(struct routes *routes, const struct entry *entry);
