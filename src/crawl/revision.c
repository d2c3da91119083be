#include "crawl/revision.h"

#include "crawl/outline.h"
#include "crawl/pipeline.h"
#include "extract/extract.h"
#include "fetch/http_date.h"
#include "keywords/keywords.h"
#include "model/media.h"

enum {
    MAX_MESSAGE = 300,          /* bytes of text, for a page that is an error message and no more */
    MAX_ALERT_START = 16,       /* bytes by which an alert is found in the text, whose lines it has joined */
    MAX_MESSAGE_PAGE = 8 << 10, /* the same with a stack trace, or the site's menus */
    MIN_EDIT_AGE = 2,           /* seconds; a script may date each answer by the clock */
};

/* --- Content. --- */

static struct page_text read_text(struct arena *arena, const struct url *url, str content_type, str body)
{
    struct document document;
    struct extract_input input = {
        .url = url, .content_type = content_type, .body = body, .wants = EXTRACT_TEXT | EXTRACT_NO_URLS};
    extract(arena, &input, &document);
    return document.text;
}

static bool mentions_fault(const struct page_text *text)
{
    return text->plain.len <= MAX_MESSAGE_PAGE &&
           (keyword_flags_within(text->title) | keyword_flags_within(text->plain)) & KEYWORD_FAULT;
}

static bool has_readable_copy(const struct entry *entry)
{
    return entry->version.formats & FORMAT_MIRROR && entry->version.size <= MIB;
}

/* Empty if the file is missing. */
static str read_source(struct arena *arena, const struct entry *entry, struct output *output)
{
    struct buf copy = {0};
    struct error ignored;
    if (!output_read_file(output, entry, &copy, &ignored))
        copy.len = 0;
    return arena_take_buf(arena, &copy);
}

static struct page_text read_copy(struct arena *arena, const struct entry *entry, struct output *output)
{
    return read_text(arena, &entry->url, entry->version.content_type, read_source(arena, entry, output));
}

/* A page about an error is no error. */
static bool copy_mentions_fault(const struct task *task, struct output *output, struct arena *arena)
{
    if (!media_type_is_html(task->entry.version.content_type))
        return false;
    if (!has_readable_copy(&task->entry))
        return task->revision->may_be_unchanged;
    struct page_text text = read_copy(arena, &task->entry, output);
    return mentions_fault(&text);
}

static uint64_t shape_of(str text, int64_t time)
{
    struct signature signature = {0};
    signature_add_words(&signature, text, time);
    return signature.shape;
}

/* Zeroed unless its text was made as this run makes it. */
static struct outline stored_outline(const struct task *task)
{
    const struct stored_version *copy = &task->entry.version;
    const struct settings *settings = task->pipeline->network->settings;
    bool is_comparable = settings->output.formats & (FORMAT_JSONL | FORMAT_SOIF) &&
                         copy->extractor == settings->output.extractor;
    return is_comparable ? copy->outline : (struct outline){0};
}

struct comparison revision_compare(const struct task *task, struct output *output)
{
    const struct entry *entry = &task->entry;
    struct comparison comparison = {.lead = stored_outline(task).lead};
    if (!task->revision->is_page || !has_readable_copy(entry))
        return comparison;
    struct arena arena = {0};
    struct page_text copy = read_copy(&arena, entry, output);
    comparison.is_alike = shape_of(copy.plain, entry->version.fetched_at) == task->revision->signature.shape;
    if (!comparison.lead)
        comparison.lead = outline_of(&copy, entry->version.fetched_at).lead;
    arena_release(&arena);
    return comparison;
}

/* The mirror is read only for a page that has become shorter. */
static struct outline copy_outline(const struct task *task, struct output *output, struct arena *arena)
{
    const struct entry *entry = &task->entry;
    struct outline stored = stored_outline(task);
    if (stored.lead || !has_readable_copy(entry) || !media_type_is_html(entry->version.content_type) ||
        entry->version.size <= task_page(task)->content->size)
        return stored;
    struct page_text copy = read_copy(arena, entry, output);
    return outline_of(&copy, entry->version.fetched_at);
}

static void compare_outlines(struct task *task, struct outline copy)
{
    const struct entry *entry = &task->entry;
    struct revision *revision = task->revision;
    revision->keeps_lead = outline_keeps_lead(copy, revision->outline);
    revision->has_collapsed =
        task->is_copied_page && !entry_is_view(entry) && outline_has_collapsed(copy, revision->outline);
    revision->may_be_unchanged |= copy.lead && copy.lead == revision->outline.lead &&
                                  !has_readable_copy(entry) && entry->version.wording &&
                                  entry->version.wording == task->attempt->wording.hash;
}

static str without_address(struct arena *arena, str text, const struct url *url)
{
    struct buf rest = {0};
    signature_drop_address(&rest, text, url);
    return arena_take_buf(arena, &rest);
}

/* A notice may name the address that was asked for. Where the copy names it too, that is the site's way. */
static str own_words(const struct task *task, str text, struct output *output, struct arena *arena)
{
    const struct entry *entry = &task->entry;
    str rest = text.len <= MAX_MESSAGE_PAGE ? without_address(arena, text, &entry->url) : text;
    if (rest.len == text.len || !has_readable_copy(entry))
        return rest;
    str copy = read_copy(arena, entry, output).plain;
    return without_address(arena, copy, &entry->url).len < copy.len ? text : rest;
}

static struct signature sign_without_address(const struct page *page, str text)
{
    struct arena arena = {0};
    struct signature signature = {0};
    str rest = text.len <= MAX_MESSAGE_PAGE ? without_address(&arena, text, &page->call.request.url) : text;
    signature_add_words(&signature, rest, page->call.response.time);
    arena_release(&arena);
    return signature;
}

struct shapes revision_shapes(const struct page *page)
{
    struct signature text = sign_without_address(page, page->document.text.plain);
    return (struct shapes){.of_bytes = page->hash.low,
                           .of_text = text.shape,
                           .of_body = sign_without_address(page, outline_body(&page->document.text)).shape,
                           .with_values = text.shape ? signature_hash(&text, 0) : 0};
}

/* Whether the page's markup calls most of these words an error. */
static bool is_alert(const struct page *page, str words, struct arena *arena)
{
    struct document document;
    struct extract_input input = {.url = &page->call.request.url,
                                  .content_type = page->content_type,
                                  .body = buf_str(&page->content->memory),
                                  .wants = EXTRACT_TEXT | EXTRACT_FORMS};
    extract(arena, &input, &document);
    return 2 * document.error_alert.len > words.len &&
           str_find(words, str_head(document.error_alert, MAX_ALERT_START)) != STR_NONE;
}

static bool has_validator(const struct page *page)
{
    const header_list *headers = &page->call.response.headers;
    return headers_get(headers, S("ETag")).len || headers_get(headers, S("Last-Modified")).len;
}

/* As when a script dies halfway through its layout. */
static bool lacks_end(str html)
{
    return str_find_nocase(html, S("<html")) != STR_NONE && str_find_nocase(html, S("</html")) == STR_NONE;
}

/* Whether it was served or built otherwise than a finished page. Some sites never close their markup. */
static bool shows_failure(const struct task *task, str words, struct output *output, struct arena *arena)
{
    const struct page *page = task_page(task);
    const struct entry *entry = &task->entry;
    bool had_validator = entry->version.etag.len || entry->version.last_modified.len;
    return (had_validator && !has_validator(page)) ||
           headers_get(&page->call.response.headers, S("Retry-After")).len ||
           (lacks_end(buf_str(&page->content->memory)) &&
            !(has_readable_copy(entry) && lacks_end(read_source(arena, entry, output)))) ||
           is_alert(page, words, arena);
}

static bool is_dated_edit(const struct task *task)
{
    const header_list *headers = &task_page(task)->call.response.headers;
    int64_t before = version_modified_at(&task->entry.version), edited, now;
    return before && http_date_parse(headers_get(headers, S("Last-Modified")), &edited) &&
           http_date_parse(headers_get(headers, S("Date")), &now) && before < edited &&
           edited + MIN_EDIT_AGE <= now;
}

/* A gateway may give its error as JSON or XML. */
static bool is_message_for_program(const struct page *page)
{
    str type = media_essence(page->content_type);
    return page->document.kind == DOCUMENT_OTHER && page->content->size <= MAX_MESSAGE_PAGE &&
           (str_ends_nocase(type, S("json")) || str_ends_nocase(type, S("/xml")));
}

static struct page_text text_of_answer(const struct page *page, struct arena *arena)
{
    const struct url *url = &page->call.request.url;
    str body = buf_str(&page->content->memory);
    if (is_message_for_program(page))
        return read_text(arena, url, S("text/plain"), body);
    return page->wants & EXTRACT_TEXT ? page->document.text : read_text(arena, url, page->content_type, body);
}

static bool is_judged_by_text(const struct task *task)
{
    const struct page *page = task_page(task);
    bool was_page = media_type_is_html(task->entry.version.content_type);
    if (page->content->size > MIB || !page->is_parsed)
        return was_page && is_message_for_program(page);
    return page->document.kind == DOCUMENT_HTML ||
           (was_page && (page->document.kind == DOCUMENT_TEXT || is_message_for_program(page)));
}

static void read_page(struct task *task, struct output *output)
{
    const struct page *page = task_page(task);
    struct revision *revision = task->revision;
    struct arena arena = {0};
    struct page_text text = text_of_answer(page, &arena);
    revision->is_page = true;
    revision->outline = outline_of(&text, page->call.response.time);
    compare_outlines(task, copy_outline(task, output, &arena));
    str body = outline_body(&text);
    /* One message may stand under each page's own heading. */
    str words = revision->has_collapsed && revision->keeps_lead ? body : text.plain;
    revision->looks_written = (revision->keeps_lead || outline_is_titled(&text)) &&
                              !(revision->has_collapsed && shows_failure(task, body, output, &arena));
    revision->is_dated_edit = is_dated_edit(task);
    if (str_trim(text.plain).len) {
        revision->signature.shape = 0;
        signature_add_words(&revision->signature, own_words(task, words, output, &arena),
                            page->call.response.time);
    }
    revision->mentions_fault =
        task->entry.version.formats && mentions_fault(&text) && !copy_mentions_fault(task, output, &arena);
    if (revision->mentions_fault &&
        (text.plain.len <= MAX_MESSAGE || 2 * page->content->size < task->entry.version.size))
        revision->kind = REVISION_FAULT;
    arena_release(&arena);
}

/* A file may well be emptied, and the server then still knows its date. */
static bool is_emptied(const struct task *task)
{
    const struct page *page = task_page(task);
    const struct stored_version *copy = &task->entry.version;
    bool is_blank = !page->content->path && !str_trim(buf_str(&page->content->memory)).len;
    bool is_file = !media_type_is_html(copy->content_type) && has_validator(page);
    return is_blank && copy->formats && copy->size > page->content->size && !is_file &&
           url_is_http(&task->entry.url);
}

static bool is_unchanged(const struct task *task)
{
    const struct page *page = task_page(task);
    const struct stored_version *copy = &task->entry.version;
    return hash128_eq(page->hash, copy->hash) ||
           (page->document.text.markdown.len && page_text_hash(&page->document.text) == copy->text_hash);
}

struct revision *revision_of_content(struct task *task, struct output *output)
{
    const struct page *page = task_page(task);
    const struct entry *entry = &task->entry;
    if (!(entry->version.formats || entry->state == STATE_REDIRECT) || is_unchanged(task))
        return NULL;
    task->revision = ARENA_NEW(&task->arena, struct revision);
    task->revision->signature.shape = page->hash.low;
    task->revision->may_be_unchanged =
        page->content->size == entry->version.size && !has_readable_copy(entry) && !entry->version.text_hash;
    task->revision->replaces_file = entry_is_current(entry) && media_type_is_html(page->content_type) &&
                                    !media_type_is_html(entry->version.content_type);
    if (is_emptied(task))
        task->revision->kind = REVISION_EMPTY;
    else if (is_judged_by_text(task))
        read_page(task, output);
    return task->revision;
}

/* --- Withdrawals. --- */

/* A parameter that only names the way back does not make the target another page. */
static void sign_target(struct signature *signature, const struct url *target, const struct url *from,
                        int64_t now)
{
    struct buf kept = {0}, own = {0}, decoded = {0};
    url_percent_decode(&own, url_path(from));
    str rest = url_query(target);
    for (str name, value; url_query_next(&rest, &name, &value);) {
        decoded.len = 0;
        url_percent_decode(&decoded, value);
        if (str_find(buf_str(&decoded), buf_str(&own)) == STR_NONE)
            buf_printf(&kept, "%.*s=%.*s&", STR_ARG(name), STR_ARG(value));
    }
    signature->shape = hash64(url_path(target), hash64(url_origin(target), 0));
    signature_add_words(signature, buf_str(&kept), now);
    buf_release(&kept);
    buf_release(&own);
    buf_release(&decoded);
}

static void describe_redirect(struct revision *revision, const struct url *own,
                              const struct response *response)
{
    const struct url *target = &revision->target;
    revision->is_site_move = (response->status == 301 || response->status == 308) &&
                             (url_is_upgrade(own, target) || url_is_www_alias(own, target));
    revision->is_loop =
        str_eq(own->href, target->href) && !headers_get(&response->headers, S("Set-Cookie")).ptr;
    sign_target(&revision->signature, target, own, response->time);
}

static struct revision *revision_of_withdrawal(struct task *task)
{
    struct revision *revision = ARENA_NEW(&task->arena, struct revision);
    struct page *page = task->attempt ? task_page(task) : NULL;
    const struct url *own = &task->entry.url;
    revision->kind = REVISION_REFUSAL;
    if (page && response_is_redirect(&page->call.response) &&
        response_location(&page->call.response, own, &task->arena, &revision->target) == URL_OK) {
        revision->kind = REVISION_REDIRECT;
        describe_redirect(revision, own, &page->call.response);
    }
    return revision;
}

/* These statuses, like a redirect, take a page out of the copy. Any other error keeps it. */
static bool is_withdrawal(const struct task *task)
{
    if (!task->attempt || task->attempt->confirmation == VISIT_LOGIN_PAGE)
        return true;
    const struct response *response = &task_page(task)->call.response;
    int status = response->status;
    return response->result == TRANSFER_OK &&
           (response_is_redirect(response) || (status >= 403 && status <= 406) || status == 410);
}

/* A start URL that used to redirect has no copy, but still tells of the site. */
static bool is_refused_start(const struct task *task)
{
    return task->role == ROLE_START && task->entry.state == STATE_REDIRECT &&
           (!task->attempt || task_page(task)->call.response.status >= 400);
}

void revision_settle(struct task *task)
{
    if (is_withdrawal(task))
        task->revision =
            entry_is_current(&task->entry) || is_refused_start(task) ? revision_of_withdrawal(task) : NULL;
    else if (!page_succeeded(task_page(task)))
        task->revision = NULL;
}
