#include "scope/rule.h"

#include <inttypes.h>

#include "base/log.h"
#include "model/media.h"

enum {
    MIN_PATTERNS_FOR_CLUES = 4 /* fewer are searched faster than a URL's trigrams are noted */
};

static const struct rule_finding PASSED = {.outcome = OUTCOME_PASSED};
static const struct rule_finding EXEMPT = {.outcome = OUTCOME_EXEMPT};
static const struct rule_finding OPEN = {.outcome = OUTCOME_OPEN};

static void add_cause(struct buf *out, const struct filter *filter)
{
    static const char *const causes[] = {
        [FILTER_SCHEME] = "its scheme is not allowed",
        [FILTER_REFUSE] = "links of its kind are not followed",
        [FILTER_HOST_LIST] = "on another origin",
        [FILTER_NEVER_UP] = "outside the start URL's directory",
        [FILTER_PATTERNS] = "no pattern admits it",
        [FILTER_ROBOTS] = "forbidden by the site's robots.txt",
        [FILTER_COMMAND] = "denied",
    };
    if (filter->kind == FILTER_DEPTH)
        buf_printf(out, "deeper than %" PRIu64, filter->number);
    else if (filter->kind == FILTER_HOST_LIMIT || filter->kind == FILTER_URL_LIMIT)
        buf_printf(out, "past the limit of %" PRIu64 " %s%s", filter->number,
                   filter->kind == FILTER_URL_LIMIT ? "URL" : "origin", filter->number == 1 ? "" : "s");
    else
        buf_add(out, str_of(causes[filter->kind]));
}

static void add_name(struct buf *out, const struct filter *filter, struct source_location place)
{
    buf_add(out, str_of(filter->name));
    source_location_describe(out, place.file ? place : filter->location);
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

/* Moves the text to the rule's arena. */
static str keep(const struct rule *rule, struct buf *text)
{
    str kept = arena_str(rule->arena, buf_str(text));
    buf_release(text);
    return kept;
}

static str pattern_reason(const struct rule *rule, const struct pattern *pattern, const char *cause,
                          const char *remedy)
{
    struct buf text = {0};
    add_name(&text, rule->filter, pattern->location);
    buf_printf(&text, "%s '%s'", cause, pattern->text);
    add_remedy(&text, remedy);
    return keep(rule, &text);
}

void rule_init(struct rule *rule, const struct filter *filter, struct arena *arena,
               struct root_prefixes *root_prefixes)
{
    *rule = (struct rule){.filter = filter, .arena = arena, .root_prefixes = root_prefixes};
    struct buf text = {0};
    filter_add_reason(&text, filter, S(""));
    rule->reason = keep(rule, &text);
    VEC_EACH (origin, &filter->origins)
        map_put(&rule->origins, *origin)->value = rule;
    rule->patterns = arena_zeroed(arena, filter->patterns.count, sizeof *rule->patterns);
    for (size_t i = 0; i < filter->patterns.count; i++) {
        const struct pattern *pattern = &filter->patterns.items[i];
        if (filter->patterns.count >= MIN_PATTERNS_FOR_CLUES)
            rule->patterns[i].clue = clue_of_pattern(arena, str_of(regex_pattern(pattern->regex)));
        if (!pattern->allows)
            rule->patterns[i].reason = pattern_reason(rule, pattern, "matches", filter->remedy);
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

static struct rule_finding give_up(struct rule *rule, size_t index)
{
    const struct pattern *pattern = &rule->filter->patterns.items[index];
    str *reason = &rule->patterns[index].gave_up_reason;
    if (!reason->len) {
        *reason = pattern_reason(rule, pattern, "hit the match limit in", "a pattern that backtracks less");
        log_warning("a URL is skipped, as are others like it: %s", reason->ptr);
    }
    return (struct rule_finding){OUTCOME_REFUSED, *reason, pattern};
}

static struct rule_finding apply_patterns(struct rule *rule, const struct url *url)
{
    const struct filter *filter = rule->filter;
    str subject = filter->ignores_query ? str_head(url->href, url->query_start) : url->href;
    struct trigrams trigrams;
    trigrams_init(&trigrams, filter->patterns.count >= MIN_PATTERNS_FOR_CLUES ? subject : S(""));
    for (size_t i = 0; i < filter->patterns.count; i++) {
        const struct pattern *pattern = &filter->patterns.items[i];
        if (!clue_fits(rule->patterns[i].clue, &trigrams) ||
            (pattern->host.len && !str_eq_nocase(pattern->host, url_host(url))))
            continue;
        enum regex_result result = regex_search(pattern->regex, subject);
        if (result == REGEX_GAVE_UP)
            return give_up(rule, i);
        if (result == REGEX_MATCH)
            return (struct rule_finding){pattern->allows ? OUTCOME_PASSED : OUTCOME_REFUSED,
                                         rule->patterns[i].reason, pattern};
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
    return (rule->filter->with_root_origins && root_prefixes_have_origin(rule->root_prefixes, url)) ||
           map_get(&rule->origins, url_origin(url));
}

static bool is_exempt(const struct filter *filter, const struct candidate *candidate)
{
    enum role role = candidate->role == ROLE_ACTION ? ROLE_PAGE : candidate->role;
    return filter->exempt_roles & ROLE_BIT(role);
}

static struct rule_finding apply(struct rule *rule, const struct candidate *candidate)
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
        return passes_if(rule, lists_origin(rule, url) || root_prefixes_have_alias(rule->root_prefixes, url));
    case FILTER_NEVER_UP:
        return passes_if(rule, !root_prefixes_is_outside(rule->root_prefixes, url));
    case FILTER_PATTERNS:
        return apply_patterns(rule, url);
    case FILTER_ROBOTS:
        return apply_robots(rule, candidate);
    case FILTER_HOST_LIMIT: /* a twin shares the place of the origin that it stands for */
        return lists_origin(rule, url) || root_prefixes_have_alias(rule->root_prefixes, url) ? EXEMPT : OPEN;
    case FILTER_COMMAND:
    case FILTER_URL_LIMIT:
        break;
    }
    return OPEN;
}

struct rule_finding rule_apply(struct rule *rule, const struct candidate *candidate)
{
    if (is_exempt(rule->filter, candidate))
        return EXEMPT;
    struct rule_finding finding = apply(rule, candidate);
    if (finding.outcome != OUTCOME_PASSED && rule->filter->exempts_documents &&
        media_url_is_document(candidate->url))
        return EXEMPT;
    return finding;
}
