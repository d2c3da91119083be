#include "crawl/page_request.h"

#include "crawl/own_content.h"
#include "crawl/page_identity.h"
#include "crawl/signature.h"
#include "extract/extract.h"
#include "model/media.h"
#include "model/variant.h"
#include "request/download.h"
#include "request/secrets/capture.h"

/* Only a version that every sink has may be kept for a 304. */
static bool may_keep_version(const struct task *task, const struct settings *settings)
{
    const struct stored_version *version = &task->entry.version;
    if (!entry_is_current(&task->entry) ||
        (settings_version_formats(settings) & ~version_fresh_formats(version, &settings->output)) ||
        task->lacks_file || version->file_owner || settings->network.no_conditional)
        return false;
    /* A logged-in user often gets more than an anonymous one, under the same date. */
    if (version->is_anonymous && settings->has_credentials)
        return false;
    /* A page that is served unchanged may still show something new. */
    return !settings->browser.render || str_find_nocase(version->content_type, S("html")) == STR_NONE;
}

static void add_conditions(struct task *task, const struct settings *settings)
{
    const struct stored_version *version = &task->entry.version;
    header_list *headers = &task_page(task)->call.request.headers;
    *headers = (header_list){task->attempt->headers, 0, COUNT_OF(task->attempt->headers)};
    if (!may_keep_version(task, settings))
        return;
    if (version->etag.len)
        headers->items[headers->count++] = (struct header){S("If-None-Match"), version->etag};
    else if (version->last_modified.len && !url_is_http(&task->entry.url))
        headers->items[headers->count++] = (struct header){
            FTP_KNOWN_SIZE, str_of(arena_printf(&task->arena, "%llu", (unsigned long long)version->size))};
    if (version->last_modified.len)
        headers->items[headers->count++] = (struct header){S("If-Modified-Since"), version->last_modified};
}

/* Sites guard their files against links from elsewhere. A page gets none: it may be guarding an action. */
static void add_referrer(struct task *task)
{
    const struct url *url = &task->entry.url;
    if (task->entry.discovery.is_foreign || task->role == ROLE_START || !url_is_http(url))
        return;
    header_list *headers = &task_page(task)->call.request.headers;
    if (ticket_is_for_asset(&task->ticket) ||
        (task->role != ROLE_SITEMAP && download_is_expected(url, &task->entry.discovery)))
        headers->items[headers->count++] =
            (struct header){S("Referer"), str_head(url->href, url->path_start + 1U)};
}

/* A signed address soon expires, so it serves for one request, and a retry asks the site again. */
static void choose_server(struct task *task, struct sessions *sessions)
{
    struct attempt *attempt = task->attempt;
    struct page *page = task_page(task);
    page->storage_url = attempt->storage_url;
    attempt->storage_url = (struct url){0};
    page->call.anonymous = page->storage_url.href.len > 0;
    page->call.jar = page->call.anonymous ? NULL : sessions_jar(sessions, &task->entry.url);
    page->call.public_only =
        page->call.anonymous ? attempt->is_storage_public : task->entry.discovery.from_public;
    if (!page->call.anonymous)
        add_referrer(task);
}

/* The query of an address in storage holds a signature, which is new each time. */
static str part_key(struct task *task)
{
    const struct url *storage = &task_page(task)->storage_url;
    if (!storage->href.len)
        return task->entry.url.href;
    return str_of(arena_printf(&task->arena, "%s %.*s%.*s", task->entry.url.href.ptr,
                               STR_ARG(url_origin(storage)), STR_ARG(url_path(storage))));
}

/* Variants of a page may echo their parameters, and are then compared by their text. */
static bool may_have_variants(const struct task *task, const struct settings *settings)
{
    return settings->has_credentials || url_before_fields(&task->entry.url).len < task->entry.url.href.len;
}

void page_request_prepare(struct task *task, const struct settings *settings, struct sessions *sessions)
{
    struct page *page = task_page(task);
    unsigned formats = settings->output.formats;
    page->call.request.url = task->entry.url;
    add_conditions(task, settings);
    choose_server(task, sessions);
    page->call.origin_crawled = task->origin->has_pages;
    page->call.part_key = part_key(task);
    page->queue = task->origin->queue;
    page->is_sitemap = task->role == ROLE_SITEMAP;
    page->wants = (task->wants_fingerprint ? EXTRACT_FINGERPRINT : 0) | EXTRACT_LABELS |
                  (formats & FORMAT_WARC ? EXTRACT_HEAD : 0) |
                  (formats & (FORMAT_JSONL | FORMAT_SOIF) ? EXTRACT_TEXT | EXTRACT_CONTENT : 0);
    page->selectors = settings->output.selectors;
    if (may_have_variants(task, settings))
        page->wants |= EXTRACT_VERBATIM;
    task->attempt->visit.is_page = task->role == ROLE_START || task->role == ROLE_PAGE;
}

static void read_identity(struct task *task, const struct settings *settings)
{
    struct page *page = task_page(task);
    if (!settings->has_credentials)
        page_drop_session_ids(page);
    const struct link *canonical = page_follow_canonical(page);
    task->attempt->canonical = canonical ? canonical->url.href : S("");
    task->attempt->gist = document_gist(&page->document);
}

static void read_wording(struct task *task)
{
    const struct page *page = task_page(task);
    const struct page_text *text = &page->document.text;
    if (page_succeeded(page) && text->tree.nodes.count && page->wants & EXTRACT_CONTENT)
        task->attempt->wording = wording_may_be_notice(text->markdown)
                                     ? wording_of(text->tree.markdown, &task->entry.url)
                                     : (struct wording){.hash = WORDING_UNFIT};
}

void parse_take_document(const struct parser *parser, struct task *task)
{
    const struct settings *settings = parser->network->settings;
    struct page *page = task_page(task);
    own_content_upgrade(parser->linker->roots->scope, task, page->document.links.items,
                        page->document.links.count);
    secrets_read_page(page, settings, task->role == ROLE_START && settings->scope.roots.count == 1);
    page_mask_text(page, settings);
    read_identity(task, settings);
    read_wording(task);
    if (settings->output.formats & FORMAT_WARC && page->document.text.markdown.len)
        page->markup = signature_of_markup(&page->document, buf_str(&page->content->memory));
    if (page_succeeded(page))
        links_prepare(parser->linker, task, page->document.links.items, page->document.links.count);
}

static void decode(const struct parser *parser, struct page *page)
{
    if (page->content == &page->call.response.body)
        page_decode(page, parser->network);
}

static void parse(const struct parser *parser, struct task *task, bool is_memory_limited)
{
    struct page *page = task_page(task);
    /* Without credentials this only serves to tell the user of a login form. Such a page is never large. */
    if (!task->origin->session && task->role == ROLE_START && !page->call.response.body.path) {
        page->login = session_login_settings(NULL);
        page->wants |= EXTRACT_FORMS;
    }
    page->is_memory_limited = is_memory_limited;
    page_parse(page, parser->network);
    page->is_memory_limited = false;
    task->attempt->needs_memory = is_memory_limited && (page->document.has_too_many_links ||
                                                        page->conversion.result == CONVERSION_NEEDS_MEMORY);
    if (task->attempt->needs_memory) {
        page_forget_document(page);
        return;
    }
    parse_take_document(parser, task);
    budget_count_parsed(parser->budget, task, page_memory(page));
}

void parse_beside_others(const struct parser *parser, struct task *task)
{
    struct page *page = task_page(task);
    bool has_room = budget_allows_parse(parser->budget);
    /* A spooled body that is decoded, or is not to be parsed, takes time and next to no memory. */
    if (has_room || page->content->path)
        decode(parser, page);
    task->attempt->needs_memory = page_is_large(page) || (!has_room && !page->content->path);
    if (!task->attempt->needs_memory)
        parse(parser, task, true);
    if (task->attempt->needs_memory)
        budget_count_parsed(parser->budget, task, page->own_content.memory.capacity);
}

void parse_alone(const struct parser *parser, struct task *task)
{
    decode(parser, task_page(task));
    parse(parser, task, false);
}
