#include "crawl/letter_case.h"

#include "extract/extract.h"
#include "request/internal_request.h"

enum {
    MAX_PROBE_REDIRECTS = 5
};

/* Asks for the start page in a spelling that no site would choose, and compares it with the real one. */
struct case_probe {
    struct internal_request internal;
    struct origins *origins;
    struct origin *origin;
    struct url start;
    uint64_t text; /* of the first answer */
    struct list waiting;
};

struct verdict letter_case_judge(const struct scope *scope, const struct candidate *candidate,
                                 struct verdict refusal)
{
    struct arena arena = {0};
    struct url url;
    struct verdict verdict = refusal;
    if (url_is_http(candidate->url) && scope_respell(scope, candidate, &arena, &url)) {
        struct candidate respelled = *candidate;
        respelled.url = &url;
        verdict = scope_judge(scope, &respelled);
        verdict.is_respelled = true;
    }
    arena_release(&arena);
    return verdict.ruling == RULING_REFUSED ? refusal : verdict;
}

void case_probe_free(struct case_probe *probe)
{
    if (probe)
        internal_request_release(&probe->internal);
    free(probe);
}

static struct case_probe *probe_of(struct internal_request *internal)
{
    return CONTAINER_OF(internal, struct case_probe, internal);
}

static void conclude(struct case_probe *probe, enum letter_case letter_case)
{
    struct list waiting = list_take(&probe->waiting);
    probe->origin->letter_case = letter_case;
    probe->origin->case_probe = NULL;
    case_probe_free(probe);
    for (struct list_node *node; (node = list_shift(&waiting));) {
        struct job *job = CONTAINER_OF(node, struct job, node);
        job->done(job);
    }
}

static void ask(struct case_probe *probe, const struct url *url, void (*done)(struct internal_request *))
{
    probe->internal.page.call.request.url = *url;
    probe->internal.redirects = MAX_PROBE_REDIRECTS;
    probe->internal.done = done;
    internal_request_start(&probe->internal, 0);
}

static void start_answered(struct internal_request *internal)
{
    const struct page *page = &internal->page;
    bool is_same = page_succeeded(page) && page->document.fingerprint.whole == probe_of(internal)->text;
    conclude(probe_of(internal), is_same ? CASE_IGNORED : CASE_MATTERS);
}

static void misspelling_answered(struct internal_request *internal)
{
    struct case_probe *probe = probe_of(internal);
    probe->text = internal->page.document.fingerprint.whole;
    if (page_succeeded(&internal->page))
        ask(probe, &probe->start, start_answered);
    else
        conclude(probe, CASE_MATTERS);
}

/* With the case of its directory's last letter changed. */
static struct url misspell(struct arena *arena, const struct url *url)
{
    char *href = arena_cstr(arena, url->href);
    size_t at = url->path_start + url_directory(url).len - 1;
    while (at > url->path_start && !(ascii_is_alpha(href[at]) && href[at - 1] != '%' && href[at - 2] != '%'))
        at--;
    if (at > url->path_start)
        href[at] ^= 'a' ^ 'A';
    struct url misspelt = *url;
    misspelt.href.ptr = href;
    return misspelt;
}

static struct jar *choose_jar(struct internal_request *internal, const struct url *url)
{
    return sessions_jar(probe_of(internal)->origins->sessions, url);
}

void letter_case_find_out(struct origins *origins, const struct first_request *first, struct job *job)
{
    struct origin *origin = origins_get(origins, url_origin(first->url));
    if (origin->case_probe) {
        list_append(&origin->case_probe->waiting, &job->node);
        return;
    }
    struct case_probe *probe = origin->case_probe = mem_zeroed(1, sizeof *probe);
    struct internal_request *internal = &probe->internal;
    probe->origins = origins;
    probe->origin = origin;
    list_append(&probe->waiting, &job->node);
    internal->network = origins->network;
    internal->choose_jar = choose_jar;
    internal->page.wants = EXTRACT_FINGERPRINT;
    internal->page.call.pages_only = internal->page.call.origin_crawled = true;
    internal->page.call.is_never_stored = true;
    internal->page.call.public_only = first->from_public;
    /* The start URL may have moved to this origin. */
    const struct url *root = &origins->network->settings->scope.roots.items[first->root].url;
    probe->start = url_moved_to(&internal->locations, root, first->url);
    struct url misspelt = misspell(&internal->locations, &probe->start);
    ask(probe, &misspelt, misspelling_answered);
}
