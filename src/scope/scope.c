#include "scope/scope.h"

#include <assert.h>
#include <pthread.h>

#include "scope/actions.h"
#include "scope/rule.h"

enum {
    /* A command's words are its own, and may differ for every URL. */
    DETAIL_LENGTH_LIMIT = 200,
    DETAILED_REASON_LIMIT = 10000,
};

struct ready_chain {
    struct root_prefixes prefixes;
    VEC(struct rule) rules;
    bool obeys_robots;
};

struct scope {
    const struct scope_settings *settings;
    struct arena arena;
    struct ready_chain *chains;
    bool guards_actions;
    pthread_rwlock_t
        *prefixes_lock; /* scope_move_root() writes the chains' prefixes, and judging reads them */
    struct map reasons; /* interned by scope_reason(); judging never touches these two */
    struct buf text;
};

static void prepare_chain(struct scope *scope, struct ready_chain *ready, const struct chain *chain)
{
    ready->rules.items = arena_zeroed(&scope->arena, chain->filters.count, sizeof(struct rule));
    VEC_EACH (filter, &chain->filters) {
        if (filter->kind == FILTER_ROBOTS && scope->settings->no_robots)
            continue;
        struct rule *rule = &ready->rules.items[ready->rules.count++];
        rule_init(rule, filter, &scope->arena, &ready->prefixes);
        ready->obeys_robots |= filter->kind == FILTER_ROBOTS;
    }
}

struct scope *scope_new(const struct scope_settings *settings, bool guards_actions)
{
    struct scope *scope = mem_zeroed(1, sizeof *scope);
    scope->settings = settings;
    scope->guards_actions = guards_actions;
    scope->prefixes_lock = ARENA_NEW(&scope->arena, pthread_rwlock_t);
    *scope->prefixes_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    scope->chains = arena_zeroed(&scope->arena, settings->chains.count, sizeof *scope->chains);
    for (size_t i = 0; i < settings->chains.count; i++)
        prepare_chain(scope, &scope->chains[i], &settings->chains.items[i]);
    VEC_EACH (root, &settings->roots)
        root_prefixes_add(&scope->chains[root->chain].prefixes, &root->url, guards_actions);
    return scope;
}

void scope_free(struct scope *scope)
{
    if (!scope)
        return;
    for (size_t i = 0; i < scope->settings->chains.count; i++) {
        VEC_EACH (rule, &scope->chains[i].rules)
            rule_release(rule);
        root_prefixes_release(&scope->chains[i].prefixes);
    }
    map_release(&scope->reasons);
    pthread_rwlock_destroy(scope->prefixes_lock);
    buf_release(&scope->text);
    arena_release(&scope->arena);
    free(scope);
}

static struct ready_chain *chain_of(const struct scope *scope, size_t root)
{
    assert(root < scope->settings->roots.count);
    return &scope->chains[scope->settings->roots.items[root].chain];
}

/* These protocols put the decoded path on a line of their own, where a break would start another command. */
static bool breaks_command_line(const struct url *url)
{
    return str_find_nocase(url->href, S("%0a")) != STR_NONE ||
           str_find_nocase(url->href, S("%0d")) != STR_NONE || str_find(url->href, S("%00")) != STR_NONE;
}

/* The refusal by the rules that belong to no chain; empty if there is none. */
static struct reason judge_safety(const struct scope *scope, const struct candidate *candidate)
{
    if (!url_is_http(candidate->url))
        return breaks_command_line(candidate->url)
                   ? REASON_OF(REASON_UNSAFE_URL,
                               "unsafe URL: FTP and gopher cannot ask for a name that holds CR, LF or NUL")
                   : NO_REASON;
    if (!scope->guards_actions || candidate->role == ROLE_START)
        return NO_REASON;
    str text = actions_judge_url(candidate->url, candidate->role, candidate->is_vouched);
    return text.len && !scope_allows_action(scope, candidate->url) ? (struct reason){REASON_ACTION, text}
                                                                   : NO_REASON;
}

static const struct filter *tighter(const struct filter *current, const struct filter *limit)
{
    return current && current->number <= limit->number ? current : limit;
}

/* Records what is still to be asked or counted. robots.txt comes before any command, which then sees less. */
static void leave_open(struct verdict *verdict, const struct filter *filter, unsigned *commands_passed)
{
    if (filter->kind == FILTER_HOST_LIMIT) {
        verdict->host_limit = tighter(verdict->host_limit, filter);
    } else if (filter->kind == FILTER_URL_LIMIT) {
        verdict->url_limit = tighter(verdict->url_limit, filter);
    } else if (filter->kind == FILTER_ROBOTS) {
        verdict->ruling = RULING_NEEDS_ROBOTS;
    } else if (*commands_passed) {
        --*commands_passed;
    } else if (verdict->ruling == RULING_ADMITTED) {
        verdict->ruling = RULING_NEEDS_COMMAND;
        verdict->command = filter;
    }
}

struct verdict scope_judge(const struct scope *scope, const struct candidate *candidate)
{
    struct verdict verdict = {.ruling = RULING_ADMITTED};
    unsigned commands_passed = candidate->commands_passed;
    struct rule_finding finding = {.outcome = OUTCOME_PASSED};
    pthread_rwlock_rdlock(scope->prefixes_lock);
    VEC_EACH (rule, &chain_of(scope, candidate->root)->rules) {
        finding = rule_apply(rule, candidate);
        if (finding.outcome == OUTCOME_REFUSED)
            break;
        if (finding.outcome == OUTCOME_OPEN)
            leave_open(&verdict, rule->filter, &commands_passed);
    }
    pthread_rwlock_unlock(scope->prefixes_lock);
    struct reason reason = finding.outcome == OUTCOME_REFUSED ? finding.reason : NO_REASON;
    /* An action outside the directory is no content that a wider scope would bring. */
    if (!reason.code || reason.code == REASON_DIRECTORY) {
        struct reason danger = judge_safety(scope, candidate);
        reason = danger.code ? danger : reason;
    }
    return reason.code ? (struct verdict){.ruling = RULING_REFUSED, .reason = reason} : verdict;
}

static const char *outcome_text(enum outcome outcome, enum filter_kind kind)
{
    if (outcome != OUTCOME_OPEN)
        return outcome == OUTCOME_EXEMPT ? "does not apply" : "passes";
    if (kind == FILTER_ROBOTS)
        return "robots.txt was not consulted";
    return kind == FILTER_COMMAND ? "the command was not asked" : "counted during the crawl";
}

static void explain_finding(struct buf *out, const struct filter *filter, struct rule_finding finding)
{
    if (finding.outcome == OUTCOME_REFUSED) {
        buf_printf(out, "  %.*s\n", STR_ARG(finding.reason.text));
        return;
    }
    buf_printf(out, "  %s", filter->name);
    source_location_describe(out, finding.pattern && finding.pattern->location.file
                                      ? finding.pattern->location
                                      : filter->location);
    buf_printf(out, ": %s", outcome_text(finding.outcome, filter->kind));
    if (finding.pattern)
        buf_printf(out, " by '%s'", finding.pattern->text);
    buf_add_char(out, '\n');
}

void scope_explain(const struct scope *scope, const struct candidate *candidate, struct buf *out)
{
    pthread_rwlock_rdlock(scope->prefixes_lock);
    VEC_EACH (rule, &chain_of(scope, candidate->root)->rules)
        explain_finding(out, rule->filter, rule_apply(rule, candidate));
    pthread_rwlock_unlock(scope->prefixes_lock);
    str reason = judge_safety(scope, candidate).text;
    if (reason.len)
        buf_printf(out, "  %.*s\n", STR_ARG(reason));
}

static str format_reason(struct scope *scope, const struct filter *filter, str detail)
{
    scope->text.len = 0;
    filter_add_reason(&scope->text, filter, str_head(str_trim(detail), DETAIL_LENGTH_LIMIT));
    return buf_str(&scope->text);
}

struct reason scope_reason(struct scope *scope, const struct filter *filter, str detail)
{
    str reason = format_reason(scope, filter, detail);
    if (scope->reasons.count >= DETAILED_REASON_LIMIT && !map_get(&scope->reasons, reason))
        reason = format_reason(scope, filter, S(""));
    struct map_slot *slot = map_put(&scope->reasons, reason);
    slot->value = scope;
    return (struct reason){filter_reason_code(filter), slot->key};
}

uint32_t scope_link_depth(const struct scope *scope, size_t root, uint32_t depth, enum role role)
{
    const struct scope_settings *settings = scope->settings;
    if (role_is_embedded(role) || role == ROLE_FRAME)
        return settings->chains.items[settings->roots.items[root].chain].assets_add_depth ? depth + 1 : depth;
    return role == ROLE_SITEMAP ? depth : depth + 1;
}

bool scope_obeys_robots(const struct scope *scope, size_t root)
{
    return chain_of(scope, root)->obeys_robots;
}

bool scope_guards_actions(const struct scope *scope)
{
    return scope->guards_actions;
}

bool scope_is_action(const struct scope *scope, const struct url *url, enum role role)
{
    return scope->guards_actions && url_is_http(url) && role != ROLE_START &&
           actions_judge_url(url, role == ROLE_MENTION ? ROLE_PAGE : role, false).len;
}

bool scope_allows_action(const struct scope *scope, const struct url *url)
{
    VEC_EACH (regex, &scope->settings->allowed_actions)
        if (regex_search(*regex, url->href) == REGEX_MATCH)
            return true;
    return false;
}

bool scope_move_root(struct scope *scope, size_t root, const struct url *from, const struct url *to)
{
    struct root_prefixes *prefixes = &chain_of(scope, root)->prefixes;
    bool is_alias = url_is_upgrade(from, to) || url_is_www_alias(from, to);
    bool settles = str_eq(from->href, to->href) && root_prefixes_have_stop(prefixes, to);
    bool leaves = url_same_origin(from, to) && root_prefixes_is_outside(prefixes, to);
    if (!root_prefixes_have_origin(prefixes, from) || !(is_alias || settles || leaves))
        return false;
    pthread_rwlock_wrlock(scope->prefixes_lock);
    if (is_alias)
        root_prefixes_add_alias(prefixes, from, to);
    else if (settles)
        root_prefixes_settle(prefixes, &scope->settings->roots.items[root].url, to);
    else
        root_prefixes_add_stop(prefixes, to);
    pthread_rwlock_unlock(scope->prefixes_lock);
    return true;
}

bool scope_respell(const struct scope *scope, const struct candidate *candidate, struct arena *arena,
                   struct url *url)
{
    struct buf href = {0};
    pthread_rwlock_rdlock(scope->prefixes_lock);
    bool found = root_prefixes_respell(&chain_of(scope, candidate->root)->prefixes, candidate->url, &href);
    pthread_rwlock_unlock(scope->prefixes_lock);
    return found && url_from_href(arena_take_buf(arena, &href), url);
}

bool scope_names_origin(const struct scope *scope, size_t root, const struct url *url)
{
    const struct ready_chain *chain = chain_of(scope, root);
    pthread_rwlock_rdlock(scope->prefixes_lock);
    bool is_named = root_prefixes_have_origin(&chain->prefixes, url);
    pthread_rwlock_unlock(scope->prefixes_lock);
    VEC_EACH (rule, &chain->rules)
        is_named = is_named || map_get(&rule->origins, url_origin(url));
    return is_named;
}

bool scope_patterns_admit(const struct scope *scope, const struct candidate *candidate)
{
    VEC_EACH (rule, &chain_of(scope, candidate->root)->rules)
        if ((rule->filter->kind == FILTER_PATTERNS || rule->filter->kind == FILTER_SCHEME) &&
            rule_apply(rule, candidate).outcome == OUTCOME_REFUSED)
            return false;
    return true;
}

static void describe_filter(struct buf *out, size_t chain, const struct filter *filter)
{
    buf_printf(out, "chain %zu: %s ", chain, filter->name);
    buf_add_u64(out, filter->number);
    VEC_EACH (origin, &filter->origins)
        buf_printf(out, " %.*s", STR_ARG(*origin));
    if (filter->command)
        buf_printf(out, " '%s'", filter->command);
    buf_printf(out, " (kind %d, exempt %#x, flags %d%d%d%d)\n", (int)filter->kind, filter->exempt_roles,
               filter->exempts_documents, filter->with_root_origins, filter->allows_by_default,
               filter->ignores_query);
    VEC_EACH (pattern, &filter->patterns)
        buf_printf(out, "chain %zu: %s %s '%s'%s%.*s\n", chain, filter->name,
                   pattern->allows ? "allows" : "denies", regex_pattern(pattern->regex),
                   pattern->host.len ? " on " : "", STR_ARG(pattern->host));
}

void scope_describe(const struct scope *scope, struct buf *out)
{
    const struct scope_settings *settings = scope->settings;
    VEC_EACH (root, &settings->roots)
        buf_printf(out, "start URL %s with chain %zu\n", root->url.href.ptr, root->chain + 1);
    for (size_t i = 0; i < settings->chains.count; i++) {
        VEC_EACH (rule, &scope->chains[i].rules)
            describe_filter(out, i + 1, rule->filter);
        if (settings->chains.items[i].assets_add_depth)
            buf_printf(out, "chain %zu: assets add depth\n", i + 1);
    }
    VEC_EACH (sitemap, &settings->sitemaps)
        buf_printf(out, "--sitemap %s\n", sitemap->href.ptr);
    VEC_EACH (regex, &settings->allowed_actions)
        buf_printf(out, "--allow-action '%s'\n", regex_pattern(*regex));
    if (scope->guards_actions)
        buf_add(out, S("action links are skipped\n"));
    if (settings->no_trap_limits)
        buf_add(out, S("--no-trap-limits\n"));
}
