#include "crawl/version.h"

#include "crawl/outline.h"
#include "crawl/page_identity.h"
#include "crawl/page_request.h"
#include "crawl/task.h"
#include "model/media.h"

enum {
    MAX_VALIDATOR_LENGTH = 256,
};

static const struct settings *settings_of(const struct linker *linker)
{
    return linker->admission->network->settings;
}

str version_keep_text(struct task *task, str text)
{
    struct buf masked = {0};
    mask_text(&masked, text, MASK_TOKEN);
    text = text.len ? arena_str(&task->arena, buf_str(&masked)) : (str){0};
    buf_release(&masked);
    return text;
}

static str keep_header(struct task *task, str name)
{
    str value = headers_get(&task_page(task)->call.response.headers, name);
    return value.len <= MAX_VALIDATOR_LENGTH ? version_keep_text(task, value) : (str){0};
}

static bool obeys_noindex(const struct linker *linker, const struct task *task)
{
    return linker->formats & ~(unsigned)(FORMAT_MIRROR | FORMAT_WARC) &&
           !settings_of(linker)->has_credentials && scope_obeys_robots(linker->roots->scope, task->root) &&
           page_says_noindex(task_page(task));
}

bool version_obeys_nofollow(const struct linker *linker, const struct task *task)
{
    return task_page(task)->document.nofollow && !settings_of(linker)->has_credentials &&
           scope_obeys_robots(linker->roots->scope, task->root);
}

/* Text that a later run may yet get is marked as another extractor's. */
static uint32_t extractor_of(const struct page *page, uint32_t extractor)
{
    if (page->conversion.result == CONVERSION_LACKS_TOOL)
        return documents_toolless_extractor(extractor);
    return page->conversion.result == CONVERSION_INTERRUPTED ? ~extractor : extractor;
}

static struct stored_version version_of(const struct linker *linker, struct task *task)
{
    const struct page *page = task_page(task);
    struct stored_version version = {
        .formats = linker->formats,
        .suffix = media_download_suffix(&task->entry.url, page->content_type, page->file_name),
        .name = version_keep_text(task, page->file_name),
        .size = page->content->size,
        .fetched_at = page->call.response.time,
        .hash = page->hash,
        .text_hash = page->document.text.markdown.len ? page_text_hash(&page->document.text) : 0,
        .extractor = extractor_of(page, settings_of(linker)->output.extractor),
        .gist = task->attempt->gist,
        .canonical = arena_str(&task->arena, task->attempt->canonical),
        .is_noindex = obeys_noindex(linker, task),
        .needs_inlining = page->document.needs_inlining,
        .wording = task->attempt->wording.hash,
        .outline = outline_of(&page->document.text, page->call.response.time),
        .markup = page->markup,
        .failures = page->failures,
        .is_anonymous = !settings_of(linker)->has_credentials,
        .content_type = arena_str(&task->arena, str_head(page->content_type, MAX_VALIDATOR_LENGTH)),
    };
    /*
     * A later run needs the page again for the links that this one does not follow, for their secrets, or for
     * a link in a header, which no validator covers.
     */
    if (!version_obeys_nofollow(linker, task) && !version.is_noindex && !page->is_rendered &&
        !page->document.is_shell && !page->findings.has_secret_links && !page->document.has_next_header) {
        version.etag = keep_header(task, S("ETag"));
        version.last_modified = keep_header(task, S("Last-Modified"));
    }
    return version;
}

struct reason version_shortfall(const struct page *page)
{
    const struct document *document = &page->document;
    if (page->conversion.problem.len)
        return (struct reason){REASON_NO_TEXT, page->conversion.problem};
    if (page->shortfall.code)
        return page->shortfall;
    if ((document->is_shell || document->loads_body) && !page->is_rendered)
        return REASON_OF(REASON_NEEDS_SCRIPTS, "a script makes its content; --render runs it");
    if (document->has_too_many_links)
        return REASON_OF(REASON_INCOMPLETE,
                         "it has too many links, and the last ones are neither followed nor rewritten");
    if (document->is_damaged)
        return REASON_OF(REASON_INCOMPLETE,
                         "it is a damaged sitemap, or none, and any URLs past the damage are missing");
    if (document->has_too_much_text && document->text.markdown.len)
        return REASON_OF(REASON_INCOMPLETE,
                         "it has too much text, and the end is left out of pages.jsonl and objects.soif");
    if (document->has_scripted_pager && !document->pager_posts && !page->is_rendered)
        return REASON_OF(REASON_NEEDS_SCRIPTS, "a script turns the pages of its list; --render runs it");
    if (document->has_scripted_pager)
        return REASON_OF(REASON_SCRIPTED_PAGER, "the further pages of its list need a script or a postback");
    return NO_REASON;
}

/* Of the copy's formats, those that need not be written again. */
static unsigned kept_formats(const struct linker *linker, const struct task *task,
                             const struct stored_version *version, bool is_same)
{
    const struct stored_version *copy = &task->entry.version;
    if (copy->file_owner)
        return 0;
    unsigned kept = is_same ? version_fresh_formats(copy, &settings_of(linker)->output) : 0;
    /* A page that differs only in a token or a date would be archived whole every night. */
    if (version->text_hash && version->text_hash == copy->text_hash && version->markup == copy->markup)
        kept |= copy->formats & FORMAT_WARC;
    return task->lacks_file ? kept & ~(unsigned)FORMAT_MIRROR : kept;
}

void version_replace(const struct linker *linker, struct task *task)
{
    struct entry *entry = &task->entry;
    struct stored_version version = version_of(linker, task);
    /* A mirror that is being made anew in another shape has left its entries without a format. */
    bool was_current = entry_is_current(entry) || entry->state == STATE_STORED;
    bool is_same = was_current && hash128_eq(version.hash, entry->version.hash) &&
                   str_eq(version.content_type, entry->version.content_type);
    unsigned kept = was_current ? kept_formats(linker, task, &version, is_same) : 0;
    task->attempt->formats = linker->formats & ~kept;
    version.formats |= kept;
    version.has_stale_links = kept & FORMAT_MIRROR && entry->version.has_stale_links;
    if (kept & ~linker->formats & (FORMAT_JSONL | FORMAT_SOIF))
        version.extractor = entry->version.extractor; /* this run leaves that text as it is */
    if (is_same)
        version.fetched_at = entry->version.fetched_at;
    else
        entry->change = was_current && entry->change != CHANGE_NEW ? CHANGE_CHANGED : CHANGE_NEW;
    entry->version = version;
}
