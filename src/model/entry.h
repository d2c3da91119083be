/* What the state knows of one URL. The numbers of these enums are stored. */
#pragma once

#include <time.h>

#include "base/error.h"
#include "base/hash.h"
#include "model/document.h"
#include "model/reason.h"

typedef uint64_t url_id; /* from 1; 0 means none */

/* The last outcome. It stays while an update has yet to recheck the URL. */
enum state {
    STATE_QUEUED,
    STATE_STORED,
    STATE_REDIRECT,
    STATE_SKIPPED,
    STATE_FAILED,
    STATE_FORBIDDEN,
    STATE_GONE,
    STATE_MENTIONED, /* only ever seen as ROLE_MENTION; it has an id so that links to it can be fixed */
    STATE_COUNT,
};

/* The work that is left to do on it. */
enum pending_work {
    PENDING_NONE,
    PENDING_RELINK, /* it has become shallower, so its links have too */
    PENDING_FETCH,
};

enum change {
    CHANGE_NONE,
    CHANGE_NEW,
    CHANGE_CHANGED,
    CHANGE_GONE,
};

/* What a link is to a person. A lower one is better, and is fetched sooner. */
enum standing {
    STANDING_NAME,    /* a record's name: its label is its own */
    STANDING_ONWARD,  /* it only leads on, as "next" does; also whatever is not known to be anything else */
    STANDING_SERIES,  /* the same, on a page that brought nothing */
    STANDING_LONE,    /* there was nothing to compare it with: a menu's item, or the first of its kind */
    STANDING_VIEW,    /* a control that is known to read */
    STANDING_SORTING, /* a sort order */
    STANDING_CONTROL, /* a control on a record that is not known to read */
};

/* The order of fetching. The numbers are stored. */
enum priority {
    PRIORITY_CONTENT,
    PRIORITY_UNSURE,
    PRIORITY_ASSET,
    PRIORITY_VIEW,
    PRIORITY_COUNT,
};

enum {
    MAX_TOOLS = 3,
    MAX_VIEWS = 3,
};

/* What the model of the site keeps with a link, to judge its URL by later; see docs/internals/routes.md. */
struct trail {
    uint32_t label_key;
    uint32_t chain;     /* of the pages without news that led here; 0 if the last one brought some */
    uint32_t nest;      /* of the embedded files and frames that it lies in; 0 if there are none */
    uint8_t nesting;    /* how many those are, up to a limit */
    uint8_t growth;     /* links in a row, each to a longer URL */
    uint8_t tools;      /* tools in a row that led here, up to MAX_TOOLS */
    uint8_t views;      /* views in a row that led here, up to MAX_VIEWS; 0 for a name or a pager */
    bool is_echo;       /* its page repeats one above it */
    bool is_listed;     /* its page is an index of another route */
    bool has_new_value; /* one of its parameters has a value that no link had before */
    bool is_below_file; /* its nest began at a file, and not at a frame */
    bool is_known_to_read;
    bool is_only_form; /* it opens the edit form of a row that links nothing else to read */
};

/* The best way in which a URL was found: the lowest depth, role and standing. */
struct discovery {
    url_id root; /* the start URL that it was reached from */
    url_id referrer;
    uint32_t depth;
    uint8_t role;      /* enum role */
    uint8_t redirects; /* in a row, on the way here */
    bool from_public;  /* a public site led here, so it must not resolve to a private address */
    bool is_foreign;   /* a page on another origin led here */
    bool is_vouched;   /* a link to it showed that it only reads, though its address is suspect */
    bool is_download;  /* its link said so */
    uint8_t standing;  /* enum standing */
    uint32_t blanks;   /* see route_pattern() */
    struct trail trail;
    str label; /* the start of what its link says, masked; may be empty */
};

/* See crawl/outline.h. */
struct outline {
    uint32_t lead; /* a hash of its title and first heading, or first line; 0 if the outline is unknown */
    uint32_t size; /* of its main text */
};

/* The last good answer, which outlives later failures. */
struct stored_version {
    unsigned formats; /* enum format: those that hold this version; 0 if none is stored */
    uint8_t suffix;   /* see media.h */
    uint64_t size;
    int64_t fetched_at;
    struct hash128 hash;    /* of the decoded body */
    uint64_t text_hash;     /* of its title and Markdown; 0 if they were not made */
    uint32_t wording;       /* see crawl/wording.h; 0 unless it is a page with text */
    struct outline outline; /* known if its text was made */
    uint64_t markup;        /* see signature_of_markup(); 0 unless it is archived and has text */
    uint64_t failures;      /* of the requests of its scripts; see render/failures.c */
    int64_t doubted_since;  /* when an answer was first refused in its place; 0 if the last one was taken */
    uint32_t extractor;     /* that made its text; see `struct output_settings` */
    uint64_t gist;          /* see document_gist() */
    str canonical;          /* the other address on its origin that it calls so; or empty */
    str content_type, etag, last_modified;
    str name;             /* of a download; may be empty */
    bool needs_inlining;  /* as its document */
    bool has_stale_links; /* its copy was made by a release that found other links */
    bool is_anonymous;    /* fetched by a crawl without credentials */
    bool is_withdrawn;    /* its URL was gone or refused since, and failing now does not bring it back */
    bool is_view;         /* it shows other pages' content or none, and so stays out of the text outputs */
    bool is_noindex;      /* the site asks to keep it out of the text outputs, and is obeyed */
    uint32_t file_owner;  /* the worker of a shared job that has it, if that is another; otherwise 0 */
};

struct entry {
    url_id id;
    struct url url;
    struct discovery discovery;
    enum state state;
    enum pending_work pending;
    enum change change; /* in the current run: by its bytes, until the text formats judge it at the finish */
    int status;         /* 0 if there was no answer */
    struct reason reason;
    url_id redirect;
    struct stored_version version;
    str links;   /* see link_list.h; read only when asked for */
    str aliases; /* its other addresses, a space after each; not stored, and only in a `struct catalog` */
};

/* By its Last-Modified; 0 if the server names none. */
time_t version_modified_at(const struct stored_version *version);
const char *state_name(enum state state);
/* With all its text in `arena`. Empty text gets a NULL `ptr`. */
struct entry entry_copy(struct arena *arena, const struct entry *entry);

/* Two versions of a page count as changed if this differs. It is stored, so it must never change itself. */
static inline uint64_t page_text_hash(const struct page_text *text)
{
    uint64_t hash = hash64(text->markdown, hash64(text->title, 0));
    return text->comments.len ? hash64(text->comments, hash) : hash;
}

/* Whether readers should still count its version: a failure to recheck a page does not withdraw it. */
static inline bool entry_is_current(const struct entry *entry)
{
    return entry->version.formats && !entry->version.is_withdrawn &&
           (entry->state == STATE_STORED || entry->state == STATE_FAILED);
}

static inline enum priority priority_of(enum role role, enum standing standing)
{
    if (role_is_embedded(role))
        return PRIORITY_ASSET;
    if (standing <= STANDING_ONWARD)
        return PRIORITY_CONTENT;
    return standing <= STANDING_LONE ? PRIORITY_UNSURE : PRIORITY_VIEW;
}

static inline enum priority entry_priority(const struct entry *entry)
{
    return priority_of(entry->discovery.role, entry->discovery.standing);
}

/* Whether a page lists it by name, so that it is probably a record. */
static inline bool entry_is_named(const struct entry *entry)
{
    enum role role = entry->discovery.role;
    return entry->discovery.standing == STANDING_NAME && (role == ROLE_PAGE || role == ROLE_ACTION);
}

/* By what it brought, or else by its link. */
static inline bool entry_is_view(const struct entry *entry)
{
    return entry->version.formats ? entry->version.is_view : entry->discovery.standing >= STANDING_VIEW;
}

static inline bool entry_is_alias(const struct entry *entry)
{
    return entry->state == STATE_REDIRECT && entry->reason.code == REASON_ALIAS;
}

static inline bool entry_ends_session(const struct entry *entry)
{
    return entry->state == STATE_SKIPPED && entry->reason.code == REASON_ENDS_SESSION;
}

/* Whether the crawl has found it to be an action, whatever its address says. */
static inline bool entry_was_found_to_act(const struct entry *entry)
{
    enum reason_code code = entry->state == STATE_SKIPPED ? entry->reason.code : REASON_NONE;
    return code == REASON_ENDS_SESSION || code == REASON_CONTROL || code == REASON_SORT_ORDER ||
           code == REASON_SWITCH;
}

/* An entry is valid during the call only. Returning false, with `error` set, ends the scan. */
typedef bool entry_visitor(void *context, const struct entry *entry, struct error *error);

/* The state, read-only, for those who must not know where it is kept. */
struct catalog {
    void *self;
    /* By id. */
    bool (*scan)(void *self, bool with_links, entry_visitor *visit, void *context, struct error *error);
};
