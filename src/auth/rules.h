/* Picks the password rule for a request, whichever tool's file the rules came from. Pure. */
#pragma once

#include "model/settings.h"

/* The rules that can hold on one origin, or for one proxy, in their order. */
struct rule_set {
    VEC(const struct password_rule *) rules;
    bool is_proxy;
    bool withholds_default; /* a Nutch default exists, but the origin is not trusted */
};

struct question {
    const struct url *url;
    bool origin_crawled;
    unsigned scheme; /* the enum auth_scheme of the challenge; 0 asks what goes out before any */
    str realm;
    bool without_tickets;
    /* Webmirror lines that were tried: the one sent unasked, and all up to the latest answer. */
    const struct password_rule *first_line, *latest_line;
};

/* The set lives in `arena`. */
struct rule_set rules_for_origin(struct arena *arena, const struct settings *settings, const struct url *url);
struct rule_set rules_for_proxy(struct arena *arena, const struct proxy_rule *proxy);

/* The one function that decides which password a request gets. NULL for none. */
const struct password_rule *rules_pick(const struct rule_set *set, const struct question *question);

/* Whether the rule could be picked for this URL, given the right challenge. */
bool rule_fits_url(const struct password_rule *rule, const struct url *url, bool origin_crawled);
/* The NTLM domain that the rule names beside its user; may be empty. */
str rule_ntlm_domain(const struct rule_set *set, const struct password_rule *rule);
/* As "the password of alice (crawl.yaml:4)". */
void rule_describe(struct buf *out, const struct password_rule *rule);
