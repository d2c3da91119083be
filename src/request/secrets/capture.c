#include "request/secrets/capture.h"

#include "extract/extract.h"
#include "fetch/decode.h"
#include "model/media.h"
#include "request/secrets/secrets_private.h"

enum {
    WINDOW = 4 << 20,               /* of a spooled body, which is searched in bounded memory */
    OVERLAP = 8 * MAX_TOKEN_LENGTH, /* for a secret that a window's end cuts, in its longest spelling */
};

struct masker {
    struct masked_capture *masked;
    const struct url *url;
    const char *spool;
    struct error *error;
};

static bool masks_bodies(const struct settings *settings)
{
    return settings->has_credentials && !settings->output.keep_secrets;
}

static void mask_in(struct arena *arena, str *text)
{
    struct mask_match match;
    if (!mask_find(*text, MASK_TOKEN, &match))
        return;
    struct buf masked = {0};
    mask_text(&masked, *text, MASK_TOKEN);
    *text = (str){buf_cstr(&masked), masked.len};
    arena_adopt(arena, masked.data, masked.capacity);
}

/* --- Offsets. --- */

struct edit {
    size_t end;    /* of a secret in the old body */
    int64_t shift; /* of all that follows it */
};

typedef VEC(struct edit) edit_list;

static uint32_t shifted(const edit_list *edits, uint32_t offset)
{
    size_t low = 0;
    for (size_t high = edits->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (edits->items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? (uint32_t)(offset + edits->items[low - 1].shift) : offset;
}

static void shift_span(const edit_list *edits, uint32_t *offset, uint32_t *length)
{
    uint32_t end = shifted(edits, *offset + *length);
    *offset = shifted(edits, *offset);
    *length = end - MIN(end, *offset);
}

static void shift_document(struct document *document, const edit_list *edits)
{
    VEC_EACH (link, &document->links)
        shift_span(edits, &link->offset, &link->length);
    VEC_EACH (span, &document->base_attributes)
        shift_span(edits, &span->offset, &span->length);
    document->charset_offset = shifted(edits, document->charset_offset);
}

/* --- Text. --- */

static void mask_tree(struct arena *arena, struct page_tree *tree)
{
    struct mask_match match;
    edit_list edits = {0};
    struct buf masked = {0};
    str rest = tree->markdown;
    while (mask_find(rest, MASK_TOKEN, &match)) {
        buf_add(&masked, str_head(rest, match.offset));
        buf_add(&masked, str_of(match.replacement));
        rest = str_skip(rest, match.offset + match.length);
        size_t end = tree->markdown.len - rest.len;
        VEC_PUSH(&edits, (struct edit){end, (int64_t)masked.len - (int64_t)end});
    }
    if (edits.count) {
        buf_add(&masked, rest);
        tree->markdown = arena_take_buf(arena, &masked);
    }
    VEC_EACH (node, &tree->nodes) {
        node->start = shifted(&edits, node->start);
        node->end = MAX(shifted(&edits, node->end), node->start);
        if (node->anchor.len)
            mask_in(arena, &node->anchor);
    }
    VEC_RELEASE(&edits);
}

void page_mask_text(struct page *page, const struct settings *settings)
{
    struct page_text *text = &page->document.text;
    str *parts[] = {&text->title,  &text->description, &text->keywords, &text->language,
                    &text->author, &text->markdown,    &text->comments, &text->plain};
    if (!masks_bodies(settings))
        return;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i]->len)
            mask_in(&page->arena, parts[i]);
    if (text->tree.markdown.len)
        mask_tree(&page->arena, &text->tree);
}

/* --- Bodies. --- */

static struct body *new_body(const struct masker *masker)
{
    struct masked_capture *masked = masker->masked;
    VEC_PUSH_IN(&masked->arena, &masked->bodies, ARENA_NEW(&masked->arena, struct body));
    return *VEC_LAST(&masked->bodies);
}

/* The match's offset is from the start of the body, which is loaded. */
static bool find_from(const struct body *body, size_t start, struct mask_match *match)
{
    for (; start < body->size; start += WINDOW) {
        str window = str_head(str_skip(buf_str(&body->memory), start), WINDOW + OVERLAP);
        if (mask_find(window, MASK_TOKEN, match)) {
            match->offset += start;
            return true;
        }
        body_shed(body);
    }
    return false;
}

/* Goes through a body's secrets: the known values, and those that only their fields give away. */
struct secret_search {
    const struct body *body;
    const struct unseen_value *field, *fields_end;
    struct mask_match known;
    bool has_known;
};

static struct secret_search start_search(const struct body *body, const struct document *document)
{
    struct secret_search search = {.body = body};
    /* A page that is stored in its own charset was read from another buffer. */
    if (document && document->unseen_values.count &&
        (uintptr_t)document->unseen_values.items->text.ptr - (uintptr_t)body->memory.data < body->size) {
        search.field = document->unseen_values.items;
        search.fields_end = search.field + document->unseen_values.count;
    }
    search.has_known = find_from(body, 0, &search.known);
    return search;
}

static bool find_next(struct secret_search *search, size_t start, struct mask_match *match)
{
    const char *text = search->body->memory.data;
    if (search->has_known && search->known.offset < start)
        search->has_known = find_from(search->body, start, &search->known);
    while (search->field != search->fields_end &&
           (!search->field->is_secret || search->field->text.ptr < text + start))
        search->field++;
    *match = search->known;
    if (search->field == search->fields_end ||
        (search->has_known && text + match->offset < search->field->text.ptr))
        return search->has_known;
    *match = (struct mask_match){.offset = (size_t)(search->field->text.ptr - text),
                                 .length = search->field->text.len,
                                 .replacement = MASK_STARS};
    return true;
}

static bool copy_part(const struct masker *masker, const struct body *from, size_t start, size_t end,
                      struct body *to)
{
    for (; start < end; start += WINDOW) {
        str part = {from->memory.data + start, MIN(end - start, WINDOW)};
        if (!body_append(to, part, masker->spool, masker->error))
            return false;
        if (start / WINDOW != (start + part.len) / WINDOW)
            body_shed(from);
    }
    return true;
}

/* Points `*body` to a masked copy if it holds a secret. `document` may be NULL. */
static bool mask_body(const struct masker *masker, struct body **body, str type, struct document *document)
{
    struct body *original = *body;
    struct mask_match match;
    if (!original->size || !content_is_text(type, S("")))
        return true;
    if (!body_load(original, masker->error))
        return false;
    if (!content_is_text(type, buf_str(&original->memory)))
        return true;
    struct secret_search search = start_search(original, document);
    if (!find_next(&search, 0, &match))
        return true;
    struct body *copy = *body = new_body(masker);
    edit_list edits = {0};
    size_t copied = 0;
    bool ok;
    buf_reserve(&copy->memory, MIN(original->size, BODY_MEMORY_LIMIT));
    do {
        ok = copy_part(masker, original, copied, match.offset, copy) &&
             body_append(copy, str_of(match.replacement), masker->spool, masker->error);
        copied = match.offset + match.length;
        if (document)
            VEC_PUSH(&edits, (struct edit){copied, (int64_t)copy->size - (int64_t)copied});
    } while (ok && find_next(&search, copied, &match));
    ok = ok && copy_part(masker, original, copied, original->size, copy);
    body_seal(copy);
    if (document)
        shift_document(document, &edits);
    VEC_RELEASE(&edits);
    return ok && (!document || body_load(copy, masker->error));
}

/* --- Answers, for the archive. --- */

/* A page that was not read, or not as it was served, is read now for its fields. */
static bool mask_unread_body(const struct masker *masker, struct body **body, str type)
{
    if (!media_type_is_html(type) || (*body)->path)
        return mask_body(masker, body, type, NULL);
    struct extract_input input = {.url = masker->url,
                                  .content_type = type,
                                  .body = buf_str(&(*body)->memory),
                                  .wants = EXTRACT_NO_URLS};
    struct arena arena = {0};
    struct document document = {0};
    extract(&arena, &input, &document);
    bool ok = mask_body(masker, body, type, &document);
    arena_release(&arena);
    return ok;
}

/* The original stays as it is, since the browser may still be reading it. */
static bool mask_response(const struct masker *masker, const struct response **response)
{
    str type = headers_get(&(*response)->headers, S("Content-Type"));
    if (!content_is_text(type, S("")))
        return true;
    struct body *decoded = new_body(masker), *body = decoded;
    if (!decode_body(*response, 0, masker->spool, decoded, masker->error))
        return masker->error->fault != FAULT_LOCAL; /* no reader can decode it either */
    if (!mask_unread_body(masker, &body, type))
        return false;
    if (body != decoded)
        *response = response_with_decoded_body(&masker->masked->arena, *response, body);
    body_release(decoded);
    return true;
}

static const struct request *masked_request(const struct masker *masker, struct page *page,
                                            const struct settings *settings, const struct request *request)
{
    struct request *copy = ARENA_NEW(&masker->masked->arena, struct request);
    *copy = *request;
    secrets_mask_address(page, settings, &copy->url);
    mask_in(&masker->masked->arena, &copy->body);
    return copy;
}

static bool mask_side_exchanges(const struct masker *masker, struct capture *capture, struct page *page,
                                const struct settings *settings)
{
    struct side_exchange *sides =
        arena_zeroed(&masker->masked->arena, capture->side_exchange_count, sizeof *sides);
    for (size_t i = 0; i < capture->side_exchange_count; i++) {
        sides[i] = capture->side_exchanges[i];
        sides[i].request = masked_request(masker, page, settings, sides[i].request);
        if (masks_bodies(settings) && !mask_response(masker, &sides[i].response))
            return false;
    }
    capture->side_exchanges = sides;
    return true;
}

bool capture_mask(struct capture *capture, struct page *page, const struct network *network,
                  struct masked_capture *masked, struct error *error)
{
    const struct settings *settings = network->settings;
    struct masker masker = {masked, &page->call.request.url, network->spool, error};
    if (capture->side_exchange_count && !mask_side_exchanges(&masker, capture, page, settings))
        return false;
    if (!masks_bodies(settings))
        return true;
    page_mask_text(page, settings);
    if (page_succeeded(page) &&
        !mask_body(&masker, &capture->content, page->content_type, page->is_parsed ? &page->document : NULL))
        return false;
    if (capture->content != page->content)
        capture->served = NULL;
    if (!(settings->output.formats & FORMAT_WARC))
        return true;
    if (!page_succeeded(page) || capture->is_rendered || !url_is_http(&capture->request->url))
        return mask_response(&masker, &capture->response);
    if (capture->content != page->content)
        capture->response = response_with_decoded_body(&masked->arena, capture->response, capture->content);
    return true;
}

void masked_capture_release(struct masked_capture *masked)
{
    VEC_EACH (body, &masked->bodies)
        body_release(*body);
    arena_release(&masked->arena);
}
