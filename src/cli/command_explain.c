/* `hallpass explain`: the verdict on each URL, and the credentials that it would get. */
#include "auth/auth.h"
#include "cli/commands.h"
#include "scope/scope.h"

/* Of the roots asked about, or else of all: the first that admits the candidate, or the one nearest to it. */
static struct verdict judge_by_best_root(struct scope *scope, const struct config *config,
                                         struct candidate *candidate)
{
    const struct scope_settings *settings = &config->settings.scope;
    size_t count = config->given_root_count ? config->given_root_count : settings->roots.count;
    size_t nearest = STR_NONE;
    for (candidate->root = 0; candidate->root < count; candidate->root++) {
        const struct url *root = &settings->roots.items[candidate->root].url;
        struct verdict verdict = scope_judge(scope, candidate);
        if (verdict.ruling != RULING_REFUSED)
            return verdict;
        if (nearest == STR_NONE && url_same_origin(root, candidate->url))
            nearest = candidate->root;
    }
    candidate->root = nearest == STR_NONE ? 0 : nearest;
    return scope_judge(scope, candidate);
}

enum fault command_explain(const struct config *config)
{
    const struct settings *settings = &config->settings;
    struct scope *scope = scope_new(&settings->scope, settings->has_credentials);
    struct candidate candidate = {
        .url = &config->subject, .depth = config->subject_depth, .role = config->subject_role};
    struct verdict verdict = judge_by_best_root(scope, config, &candidate);
    bool is_admitted = verdict.ruling != RULING_REFUSED;
    struct buf text = {0};
    buf_printf(&text, "%s %s\n", is_admitted ? "admitted" : "refused", config->subject.href.ptr);
    if (!is_admitted)
        buf_printf(&text, "Reason: %.*s\n", STR_ARG(verdict.reason.text));
    buf_printf(&text, "\nRules, at depth %u from %s:\n", candidate.depth,
               settings->scope.roots.items[candidate.root].url.href.ptr);
    scope_explain(scope, &candidate, &text);
    buf_add(&text, S("\nCredentials:\n"));
    auth_explain(settings, &config->subject,
                 is_admitted && candidate.role != ROLE_IMAGE && candidate.role != ROLE_ASSET, &text);
    buf_add(&text,
            S("\nNothing was sent, so robots.txt was not consulted, nor were filter commands, limits and "
              "traps.\nFor a URL that a crawl has met, 'hallpass list DIR' has its reason.\n"));
    print_lines(buf_str(&text));
    buf_release(&text);
    scope_free(scope);
    return is_admitted ? FAULT_NONE : FAULT_INCOMPLETE;
}
