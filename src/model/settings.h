/* Everything that a user can ask for, as `config` leaves it: checked, complete, and never changed again. */
#pragma once

#include "base/map.h"
#include "model/chain.h"
#include "model/document.h"
#include "model/identity.h"

/* The bits are stored in the state. */
enum format {
    FORMAT_MIRROR = 1 << 0,
    FORMAT_WARC = 1 << 1, /* also set with FORMAT_WACZ, which packages its files */
    FORMAT_WACZ = 1 << 2,
    FORMAT_JSONL = 1 << 3,
    FORMAT_SOIF = 1 << 4,
    FORMAT_CHUNKS = 1 << 5, /* these two are made of the same text as FORMAT_JSONL, which is set with them */
    FORMAT_SEARCH = 1 << 6,
};

enum layout {
    LAYOUT_HOST,
    LAYOUT_SIMPLE,
    LAYOUT_FULL,
    LAYOUT_FLAT,
};

struct output_settings {
    const char *dir;
    const char *mirror_dir; /* NULL for the folder "mirror" in `dir` */
    unsigned formats;       /* enum format */
    enum layout layout;
    size_t chunk_size; /* in characters */
    bool no_rewrite;
    bool keep_secrets; /* in bodies */
    bool prune, force_prune;
    bool accept_changes;
    struct content_selectors selectors;
    uint32_t extractor; /* a hash of the extractor's version and the selectors */
};

struct scope_settings {
    VEC(struct root) roots;
    VEC(struct chain) chains;
    VEC(struct url) sitemaps;
    VEC(const struct regex *) allowed_actions;
    bool no_trap_limits;
    bool skips_views;
    bool skips_assets; /* no output would hold them */
    bool is_preview;
    bool no_robots;
};

struct auth_settings {
    VEC(struct identity *) identities; /* the first that covers an origin is its own, so `sites` come first */
    VEC(struct password_rule) rules;   /* in the order written, but the command line's and `sites` first */
    VEC(struct proxy_rule) proxies;
    struct origin_set named;      /* each origin that the user named: start URLs, --host, --trust and so on */
    struct map start_domains;     /* the registrable domains of the start URLs, if there is a Nutch default */
    const char *ntlm_workstation; /* or NULL */
    const char *save_cookies;     /* or NULL */
    bool learn;
    bool no_login_check;
};

struct network_settings {
    const char *user_agent;
    const char *robots_name; /* whose rules in robots.txt hold; NULL for hallpass's */
    const char *cacert;      /* or NULL */
    const char *interface;   /* or NULL */
    bool insecure, legacy_tls, http1;
    bool no_conditional;        /* Harvest's NoIms */
    unsigned connections;       /* to one origin */
    bool follows_latency;       /* and uses fewer where they would only queue */
    unsigned total_connections; /* of this process; 0 leaves it to the limit on open files */
    unsigned retries;
    double delay, timeout;                /* seconds */
    uint64_t max_size, quota, limit_rate; /* bytes, and bytes a second; 0 for none */
};

struct browser_settings {
    const char *path; /* NULL to search PATH */
    bool headless;
    bool render;
    bool no_render; /* no browser may be started */
    unsigned tabs;
    double render_timeout; /* seconds */
};

struct state_settings {
    const struct secret *database; /* a PostgreSQL connection string; NULL for SQLite in the output folder */
    const char *job;
};

enum push_engine {
    PUSH_OPENSEARCH, /* or Elasticsearch */
    PUSH_MEILISEARCH,
};

struct push_settings {
    const char *engine_url; /* ends in '/'; NULL for no push */
    const char *index;
    enum push_engine engine;
    const struct secret *authorization; /* the header's value, or NULL */
};

struct settings {
    struct output_settings output;
    struct scope_settings scope;
    struct auth_settings auth;
    struct network_settings network;
    struct browser_settings browser;
    struct state_settings state;
    struct push_settings push;
    bool has_credentials; /* of any kind, for some site; a proxy's do not count */
};

/* The formats that each stored version must be in. The others are made of these at the finish. */
static inline unsigned settings_version_formats(const struct settings *settings)
{
    return settings->output.formats & ~(unsigned)(FORMAT_WACZ | FORMAT_CHUNKS | FORMAT_SEARCH);
}
