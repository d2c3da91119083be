#include "scope/rule.h"

#include <inttypes.h>

#include "base/log.h"
#include "model/media.h"

static const struct rule_finding PASSED = {.outcome = OUTCOME_PASSED};
static const struct rule_finding EXEMPT = {.outcome = OUTCOME_EXEMPT};
static const struct rule_finding OPEN = {.outcome = OUTCOME_OPEN};

static const struct {
    enum reason_code code;
    const char *cause; /* NULL if it names the filter's number */
} refusals[] = {
    [FILTER_SCHEME] = {REASON_SCHEME, "its scheme is not allowed"},
    [FILTER_REFUSE] = {REASON_LINK_KIND, "links of its kind are not followed"},
    [FILTER_DEPTH] = {REASON_DEPTH, NULL},
    [FILTER_HOST_LIST] = {REASON_OTHER_ORIGIN, "on another origin"},
    [FILTER_NEVER_UP] = {REASON_DIRECTORY, "outside the start URL's directory"},
    [FILTER_PATTERNS] = {REASON_PATTERN, "no pattern admits it"},
    [FILTER_ROBOTS] = {REASON_ROBOTS, "forbidden by the site's robots.txt"},
    [FILTER_COMMAND] = {REASON_FILTER_COMMAND, "denied"},
    [FILTER_HOST_LIMIT] = {REASON_HOST_LIMIT, NULL},
    [FILTER_URL_LIMIT] = {REASON_URL_LIMIT, NULL},
};

enum reason_code filter_reason_code(const struct filter *filter)
{
    return refusals[filter->kind].code;
}

static void add_cause(struct buf *out, const struct filter *filter)
{
    if (filter->kind == FILTER_DEPTH)
        buf_printf(out, "deeper than %" PRIu64, filter->number);
    else if (filter->kind == FILTER_HOST_LIMIT || filter->kind == FILTER_URL_LIMIT)
        buf_printf(out, "past the limit of %" PRIu64 " %s%s", filter->number,
                   filter->kind == FILTER_URL_LIMIT ? "URL" : "origin", filter->number == 1 ? "" : "s");
    else
        buf_add(out, str_of(refusals[filter->kind].cause));
}

static void add_name(struct buf *out, const struct filter *filter, struct source_location location)
{
    buf_add(out, str_of(filter->name));
    source_location_describe(out, location.file ? location : filter->location);
    buf_add(out, S(": "));
}

static void add_remedy(struct buf *out, const char *remedy)
{
    if (remedy)
        buf_printf(out, "; to fetch it, use %s", remedy);
}

void filter_add_reason(struct buf *out, const struct filter *filter, str detail)
{
    add_name(out, filter, filter->location);
    if (detail.len)
        log_make_harmless(out, detail);
    else
        add_cause(out, filter);
    add_remedy(out, filter->kind == FILTER_ROBOTS ? "--no-robots" : filter->remedy);
}

static str move_to_arena(struct arena *arena, struct buf *text)
{
    str kept = arena_str(arena, buf_str(text));
    buf_release(text);
    return kept;
}

static str pattern_reason(struct arena *arena, const struct filter *filter, const struct pattern *pattern,
                          const char *cause, const char *remedy)
{
    struct buf text = {0};
    add_name(&text, filter, pattern->location);
    buf_printf(&text, "%s '%s'", cause, pattern->text);
    add_remedy(&text, remedy);
    return move_to_arena(arena, &text);
}

void rule_init(struct rule *rule, const struct filter *filter, struct arena *arena,
               const struct root_prefixes *prefixes)
{
    *rule = (struct rule){.filter = filter, .prefixes = prefixes};
    struct buf text = {0};
    filter_add_reason(&text, filter, S(""));
    rule->reason = (struct reason){filter_reason_code(filter), move_to_arena(arena, &text)};
    VEC_EACH (origin, &filter->origins)
        map_put(&rule->origins, *origin)->value = rule;
    rule->patterns = arena_zeroed(arena, filter->patterns.count, sizeof *rule->patterns);
    for (size_t i = 0; i < filter->patterns.count; i++) {
        const struct pattern *pattern = &filter->patterns.items[i];
        rule->patterns[i].match_limit_reason = pattern_reason(
            arena, filter, pattern, "hit the match limit in", "a pattern that backtracks less");
        if (!pattern->allows)
            rule->patterns[i].reason = pattern_reason(arena, filter, pattern, "matches", filter->remedy);
    }
}

void rule_release(struct rule *rule)
{
    map_release(&rule->origins);
}

static struct rule_finding passes_if(const struct rule *rule, bool condition)
{
    return condition ? PASSED : (struct rule_finding){OUTCOME_REFUSED, rule->reason, NULL};
}

static struct rule_finding refuse_at_match_limit(const struct pattern *pattern, struct ready_pattern *ready)
{
    if (!atomic_exchange(&ready->has_warned, true))
        log_warning("a URL is skipped, as are others like it: %s", ready->match_limit_reason.ptr);
    return (struct rule_finding){OUTCOME_REFUSED, {REASON_PATTERN, ready->match_limit_reason}, pattern};
}

static struct rule_finding apply_patterns(const struct rule *rule, const struct url *url)
{
    const struct filter *filter = rule->filter;
    str subject = filter->ignores_query ? str_head(url->href, url->query_start) : url->href;
    for (size_t i = 0; i < filter->patterns.count; i++) {
        const struct pattern *pattern = &filter->patterns.items[i];
        if (pattern->host.len && !str_eq_nocase(pattern->host, url_host(url)))
            continue;
        enum regex_result result = regex_search(pattern->regex, subject);
        if (result == REGEX_GAVE_UP)
            return refuse_at_match_limit(pattern, &rule->patterns[i]);
        if (result == REGEX_MATCH)
            return (struct rule_finding){pattern->allows ? OUTCOME_PASSED : OUTCOME_REFUSED,
                                         {REASON_PATTERN, rule->patterns[i].reason},
                                         pattern};
    }
    return passes_if(rule, filter->allows_by_default);
}

static struct rule_finding apply_robots(const struct rule *rule, const struct candidate *candidate)
{
    if (candidate->ignores_robots || !url_is_http(candidate->url))
        return EXEMPT;
    return candidate->robots ? passes_if(rule, robots_allow(candidate->robots, candidate->url)) : OPEN;
}

static bool lists_origin(const struct rule *rule, const struct url *url)
{
    return (rule->filter->with_root_origins && root_prefixes_have_origin(rule->prefixes, url)) ||
           map_get(&rule->origins, url_origin(url)) || root_prefixes_have_alias(rule->prefixes, url);
}

static bool is_exempt(const struct filter *filter, const struct candidate *candidate)
{
    enum role role = candidate->role == ROLE_ACTION ? ROLE_PAGE : candidate->role;
    return filter->exempt_roles & ROLE_BIT(role);
}

static struct rule_finding apply(const struct rule *rule, const struct candidate *candidate)
{
    const struct url *url = candidate->url;
    switch (rule->filter->kind) {
    case FILTER_SCHEME:
        return passes_if(rule, rule->filter->number >> url->scheme & 1);
    case FILTER_REFUSE:
        return passes_if(rule, false);
    case FILTER_DEPTH:
        return passes_if(rule, candidate->depth <= rule->filter->number);
    case FILTER_HOST_LIST:
        return passes_if(rule, lists_origin(rule, url));
    case FILTER_NEVER_UP:
        return passes_if(rule, !root_prefixes_is_outside(rule->prefixes, url));
    case FILTER_PATTERNS:
        return apply_patterns(rule, url);
    case FILTER_ROBOTS:
        return apply_robots(rule, candidate);
    case FILTER_HOST_LIMIT: /* an alias counts as the origin that it stands for */
        return lists_origin(rule, url) ? EXEMPT : OPEN;
    case FILTER_COMMAND:
    case FILTER_URL_LIMIT:
        break;
    }
    return OPEN;
}

struct rule_finding rule_apply(const struct rule *rule, const struct candidate *candidate)
{
    if (is_exempt(rule->filter, candidate))
        return EXEMPT;
    struct rule_finding finding = apply(rule, candidate);
    if (finding.outcome != OUTCOME_PASSED && rule->filter->exempts_documents &&
        media_url_is_document(candidate->url))
        return EXEMPT;
    return finding;
}
