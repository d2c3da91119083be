/*
 * The model of a site: which links are records and which are controls, what each route brings, and so what is
 * worth a request and safe to request. See docs/internals/routes.md. Pure, and for one thread.
 */
#pragma once

#include "model/route.h"

struct routes;

struct routes_options {
    bool guards_actions; /* the crawl has credentials */
    bool limits_traps;
    bool skips_views, skips_assets;
    bool is_preview;                                                /* every route is only sampled */
    bool (*is_allowed)(const void *context, const struct url *url); /* by --allow-action; may be NULL */
    const void *context;
};

struct routes *routes_new(struct routes_options options);
void routes_free(struct routes *routes);

/* --- Before a request. --- */

/* Why requesting it may change something; empty if nothing says so. The reasons' texts are static. */
struct reason routes_judge_safety(const struct routes *routes, const struct entry *entry);
/* Whether it is to be sent alone, because its route may turn out to be a switch. */
bool routes_is_doubtful(const struct routes *routes, const struct entry *entry);

/* Whether it is in a chain or a nest, or may be a view, so that any answer may spare its request. */
bool routes_may_spare(const struct entry *entry);
/* Whether the answers to its route's first requests are still to come, and may spare this one. */
bool routes_awaits_samples(struct routes *routes, const struct entry *entry);

struct route_verdict {
    struct reason reason;   /* empty if it is worth a request */
    bool wants_fingerprint; /* which most pages of a static site are spared */
};

/* Asked once, just before the request. A URL that has a copy is never left out, so updates recheck it. */
struct route_verdict routes_judge_worth(struct routes *routes, const struct entry *entry);

/* --- A page's links: note them, compare them, observe the page, and then describe them. --- */

/* What was made out of one link. */
struct link_reading {
    size_t index;
    uint64_t route;
    uint32_t blanks, label_key;
    uint8_t standing;   /* enum standing */
    uint8_t label_kind; /* enum label_kind */
    bool is_new, is_about_page, has_new_label, has_new_words, has_new_value, is_known_to_read;
};

/* Set the first four, and zero the rest. */
struct survey {
    struct arena *arena;
    const struct entry *page;
    const struct link *links;
    size_t link_count;

    VEC(struct link_reading) readings; /* in the order of noting */
    unsigned new_names, new_embedded;
    unsigned new_pages; /* the new names that lead to no command and no tool */
    unsigned new_dates; /* labels without a word that lead to the page itself at other dates */
    bool has_views, has_new_image;
    /* What routes_observe() leaves for the page's links. */
    uint32_t chain, echo, nest;
    uint32_t blank_cost; /* to its chain, by the time that a blank page covers */
    bool is_view;
    bool is_blank; /* a calendar's page without entries: a view, but its links go on as a series */
    bool is_tool, leads_to_tools, is_adjustable_calendar;
};

/* `is_new` if the crawl has not met its URL. A link that says nothing new gets no reading. */
void routes_note_link(struct routes *routes, struct survey *survey, size_t index, bool is_new);
void routes_compare_links(struct routes *routes, struct survey *survey);
/*
 * Learns what the page brought, once its entry has the new `version`, and sets that one's `is_view`. The
 * document is zeroed for a body that was not parsed.
 */
void routes_observe(struct routes *routes, struct survey *survey, struct stored_version *version,
                    const struct stored_version *previous, const struct document *document,
                    bool has_fingerprint);
/* For an answer that is no page: an error, or a redirect. */
void routes_observe_nothing(struct routes *routes, const struct entry *entry);
/* Sets the standing, the blanks and the trail. `reading` is NULL for a link that is not a person's. */
void routes_describe_link(const struct routes *routes, const struct survey *survey, const struct link *link,
                          const struct link_reading *reading, struct discovery *discovery);
/* The same for the target of a redirect, which stands in for `from`. */
void routes_describe_redirect(const struct entry *from, const struct url *target,
                              struct discovery *discovery);

/* A URL that was left out by sampling, and whose route has brought content since; 0 if there is none. */
url_id routes_take_reopened(struct routes *routes);

/* --- Switches. --- */

/* Whether ordinary responses have this cookie's name or this alert. `is_ordinary`: the one at hand is such.
 */
bool routes_note_sign(struct routes *routes, const struct url *url, str sign, bool is_ordinary);

enum text_news {
    TEXT_RESPELLED, /* a known page, which was reached under the same label at another address */
    TEXT_KNOWN,
    TEXT_AMENDED, /* a known page with a message, or in another language */
    TEXT_TABLE,   /* short lines under the known menu, with many new words or a title of their own */
    TEXT_NEW,
};

/* Compares a page's text with what has been read, and learns nothing from it. */
enum text_news routes_peek_text(const struct routes *routes, const struct entry *entry,
                                const struct document *page);
/* Learns how a doubtful request went, and returns the reason to skip it if it was a switch. */
struct reason routes_end_trial(struct routes *routes, const struct entry *entry, bool is_switch);

/* --- For the state, and for the other workers of a job. --- */

size_t routes_verdict_count(const struct routes *routes);
void routes_save_verdicts(const struct routes *routes, struct buf *out);
/* Adds saved verdicts to its own. */
void routes_load_verdicts(struct routes *routes, str saved);
/* From now on, appends all that it learns to the returned buffer, which the caller empties. */
struct buf *routes_keep_journal(struct routes *routes);
void routes_replay(struct routes *routes, str events);
