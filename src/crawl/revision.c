#include "crawl/revision.h"

#include "crawl/task.h"
#include "extract/extract.h"
#include "keywords/keywords.h"
#include "model/media.h"

enum {
    MAX_MESSAGE = 300,          /* bytes of text, for a page that is an error message and no more */
    MAX_MESSAGE_PAGE = 8 << 10, /* the same with a stack trace, or the site's menus */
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
static struct page_text read_copy(struct arena *arena, const struct entry *entry, struct output *output)
{
    struct buf copy = {0};
    struct error ignored;
    if (!output_read_file(output, entry, &copy, &ignored))
        copy.len = 0;
    return read_text(arena, &entry->url, entry->version.content_type, arena_take_buf(arena, &copy));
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

bool revision_is_like_copy(const struct task *task, struct output *output)
{
    if (task->revision->kind != REVISION_CONTENT || !has_readable_copy(&task->entry))
        return false;
    struct arena arena = {0};
    struct signature signature = {0};
    signature_add_words(&signature, read_copy(&arena, &task->entry, output).plain,
                        task->entry.version.fetched_at);
    arena_release(&arena);
    return signature.shape == task->revision->signature.shape;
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

static void read_page(struct task *task, struct output *output)
{
    const struct page *page = task_page(task);
    struct revision *revision = task->revision;
    struct arena arena = {0};
    struct page_text text =
        page->wants & EXTRACT_TEXT
            ? page->document.text
            : read_text(&arena, &task->entry.url, page->content_type, buf_str(&page->content->memory));
    if (str_trim(text.plain).len) {
        revision->signature.shape = 0;
        signature_add_words(&revision->signature, own_words(task, text.plain, output, &arena),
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
    const header_list *headers = &page->call.response.headers;
    bool is_blank = !page->content->path && !str_trim(buf_str(&page->content->memory)).len;
    bool is_file = !media_type_is_html(copy->content_type) &&
                   (headers_get(headers, S("ETag")).len || headers_get(headers, S("Last-Modified")).len);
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
    else if (page->content->size <= MIB && page->is_parsed &&
             (page->document.kind == DOCUMENT_HTML ||
              (page->document.kind == DOCUMENT_TEXT && media_type_is_html(entry->version.content_type))))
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

struct revision *revision_of_withdrawal(struct task *task)
{
    struct revision *revision = ARENA_NEW(&task->arena, struct revision);
    struct page *page = task->attempt ? task_page(task) : NULL;
    struct url target;
    revision->kind = REVISION_REFUSAL;
    if (page && response_is_redirect(&page->call.response) &&
        response_location(&page->call.response, &task->entry.url, &page->arena, &target) == URL_OK) {
        revision->kind = REVISION_REDIRECT;
        sign_target(&revision->signature, &target, &task->entry.url, page->call.response.time);
    }
    return revision;
}
