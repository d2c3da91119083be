#include "extract/html/page.h"

#include "base/mask.h"
#include "extract/fingerprint.h"
#include "extract/html/forms.h"
#include "extract/html/get_forms.h"
#include "extract/html/labels.h"
#include "extract/html/menus.h"
#include "extract/html/pagers.h"
#include "extract/html/scripted.h"
#include "extract/html/shell.h"
#include "extract/html/srcdoc.h"
#include "extract/html/tag_links.h"
#include "extract/script/imports.h"
#include "extract/xml_styles.h"
#include "keywords/secrets.h"

enum {
    ENOUGH_TEXT = 40,     /* characters; more than a "Loading, please wait" */
    SUMMARY_LIMIT = 4096, /* bytes of a title, a description or keywords */
};

struct page_reader {
    struct source *source;
    unsigned wants;
    struct tokenizer tokenizer;
    struct references references;
    struct label_reader label;
    struct label_reader handler_label; /* such an element may hold an anchor, or stand in one */
    struct script_reader scripts;
    struct menu_reader menu;
    struct get_form get_form;
    struct pager_reader pager;
    struct form_reader forms;
    struct fingerprinter fingerprinter;
    struct shell_reader shell;
    struct slot_reader slots;
    bool has_base, has_scripts, is_in_noscript;
    size_t visible_characters; /* counted up to ENOUGH_TEXT */
};

/* Has rewriting remove every one of the tag's attributes that is in the set. */
static void remove_attributes(struct page_reader *page, const struct token *tag, uint64_t attributes)
{
    if (!(tag->attributes & attributes))
        return;
    struct source *source = page->source;
    struct html_attribute attribute;
    for (str rest = tag_attributes(&page->tokenizer, tag); html_next_attribute(&rest, &attribute);) {
        struct span span = {(uint32_t)(attribute.name.ptr - source->body.ptr),
                            (uint32_t)(rest.ptr - attribute.name.ptr)};
        if (attributes >> attribute.id & 1)
            VEC_PUSH_IN(source->arena, &source->document->base_attributes, span);
    }
}

/* 4.2.3: the first base with an href counts. */
static void read_base(struct page_reader *page, const struct token *tag)
{
    remove_attributes(page, tag, HAS(HREF));
    if (page->has_base || !(tag->attributes & HAS(HREF)))
        return;
    page->has_base = true;
    struct url base;
    if (resolve_attribute(page->source, tag->values[ATTRIBUTE_HREF], &base, NULL) == URL_OK)
        page->source->base = base;
}

static void keep_first(struct page_reader *page, str *field, str raw, enum text_context context)
{
    if (page->wants & (EXTRACT_TEXT | EXTRACT_HEAD) && field->len == 0)
        *field = source_keep_line(page->source, source_decode(page->source, raw, context), SUMMARY_LIMIT);
}

bool extract_robots_forbid(str directives, const char *words_that_do)
{
    while (directives.len) {
        for (str words = str_next(&directives, ','); words.len;) {
            str word = str_next_word(&words);
            if (str_ends(word, S(":"))) /* the rest is its value, as in "max-image-preview: none" */
                break;
            if (str_is_one_of(word, words_that_do))
                return true;
        }
    }
    return false;
}

static void read_meta(struct page_reader *page, const struct token *tag)
{
    struct document *document = page->source->document;
    str name = trimmed(token_value(tag, tag->attributes & HAS(NAME) ? ATTRIBUTE_NAME : ATTRIBUTE_PROPERTY));
    str content = token_value(tag, ATTRIBUTE_CONTENT);
    /* A policy names the site's origins, and no file on disk has one. */
    if (token_has_word(tag, ATTRIBUTE_HTTP_EQUIV, "content-security-policy"))
        remove_attributes(page, tag, HAS(HTTP_EQUIV));
    if (str_eq_nocase(name, S("robots")) || str_eq_nocase(name, S("hallpass"))) {
        document->nofollow |= extract_robots_forbid(content, "nofollow none");
        document->noindex |= extract_robots_forbid(content, "noindex none");
    } else if (str_eq_nocase(name, S("description")) || str_eq_nocase(name, S("og:description")))
        keep_first(page, &document->text.description, content, IN_ATTRIBUTE);
    else if (str_eq_nocase(name, S("keywords")))
        keep_first(page, &document->text.keywords, content, IN_ATTRIBUTE);
}

static bool is_executable(const struct token *script)
{
    str type = token_value(script, ATTRIBUTE_TYPE);
    return type.len == 0 || str_ends_nocase(type, S("script")) || str_eq_nocase(type, S("module"));
}

static void read_script(struct page_reader *page, const struct token *tag)
{
    size_t start = page->references.list.count;
    if (token_has_word(tag, ATTRIBUTE_TYPE, "importmap"))
        references_add_import_map(&page->references, tag->content);
    if (!is_executable(tag))
        return;
    page->has_scripts = true;
    if (tag->attributes & HAS(SRC))
        return;
    scripted_read_script(&page->scripts, tag->content);
    references_add_imports(&page->references, tag->content);
    references_sort(&page->references, start);
}

static void read_head_element(struct page_reader *page, const struct token *tag)
{
    if (tag->tag == TAG_BASE)
        read_base(page, tag);
    else if (tag->tag == TAG_META)
        read_meta(page, tag);
    else if (tag->tag == TAG_STYLE)
        add_style_references(&page->references, tag->content);
    else if (tag->tag == TAG_SCRIPT)
        read_script(page, tag);
    else if (tag->tag == TAG_TITLE)
        keep_first(page, &page->source->document->text.title, tag->content, IN_TEXT);
}

static bool has_page_reference(const struct references *references, size_t start)
{
    for (size_t i = start; i < references->list.count; i++)
        if (references->list.items[i].role == ROLE_PAGE)
            return true;
    return false;
}

static void open_labels(struct page_reader *page, const struct token *tag, size_t start, bool has_handler)
{
    str attributes = tag_attributes(&page->tokenizer, tag);
    bool is_anchor = tag->tag == TAG_A || tag->tag == TAG_AREA;
    bool is_command = is_anchor && page->wants & EXTRACT_FORMS && anchor_is_command(tag);
    if (is_anchor && !is_command && has_page_reference(&page->references, start))
        label_open(&page->label, &page->references, start, tag, attributes);
    else if (has_handler)
        label_open(&page->handler_label, &page->references, start, tag, attributes);
    if (is_command)
        label_open(&page->label, &page->references, LABEL_OF_COMMAND, tag, attributes);
}

/* A menu's listener gets its choice, and one on all of the page is no link. */
static bool may_have_listener(const struct page_reader *page, const struct token *tag)
{
    if (!page->scripts.may_listen || !(tag->attributes & (HAS(ID) | HAS(CLASS))))
        return false;
    if (tag->tag == TAG_A)
        return tag_leads_nowhere(tag);
    return tag->tag != TAG_SELECT && tag->tag != TAG_FORM && tag->tag != TAG_BODY && tag->tag != TAG_HTML;
}

static void read_references(struct page_reader *page, const struct token *tag)
{
    size_t start = page->references.list.count;
    add_tag_references(&page->references, tag);
    for (size_t i = start; page->is_in_noscript && i < page->references.list.count; i++)
        page->references.list.items[i].flags |= LINK_IN_NOSCRIPT;
    bool has_handler = false;
    if (tag->attributes & HAS(OTHER) || is_script_url(trimmed(token_value(tag, ATTRIBUTE_HREF)))) {
        has_handler = scripted_read_attributes(&page->scripts, tag, tag_attributes(&page->tokenizer, tag));
        if (tag->tag == TAG_IFRAME && !page->source->is_nested)
            add_srcdoc_references(&page->references, tag_attributes(&page->tokenizer, tag), page->wants);
        references_sort(&page->references, start);
    }
    if (!has_handler && may_have_listener(page, tag)) {
        has_handler = scripted_read_listener(&page->scripts, tag);
        references_sort(&page->references, start);
    }
    if (page->wants & EXTRACT_LABELS)
        open_labels(page, tag, start, has_handler);
    if (tag->tag == TAG_A && !has_handler && tag_leads_nowhere(tag))
        pager_read_control(&page->pager, page->source, tag, tag_attributes(&page->tokenizer, tag));
}

static void note_unseen_value(struct source *source, const struct token *input)
{
    str value = token_value(input, ATTRIBUTE_VALUE);
    if (!value.len || source->is_nested || !token_has_word(input, ATTRIBUTE_TYPE, "password hidden"))
        return;
    bool is_secret = token_has_word(input, ATTRIBUTE_TYPE, "password") ||
                     name_is_form_token(token_value(input, ATTRIBUTE_NAME));
    if (is_secret || value.len >= MIN_TOKEN_LENGTH)
        VEC_PUSH_IN(source->arena, &source->document->unseen_values, (struct unseen_value){value, is_secret});
}

static void read_control(struct page_reader *page, const struct token *tag, size_t start)
{
    str attributes = tag_attributes(&page->tokenizer, tag);
    if (!has_page_reference(&page->references, start) &&
        get_form_read(&page->get_form, &page->references, &page->tokenizer, tag)) {
        references_sort(&page->references, start);
        if (page->wants & EXTRACT_LABELS)
            label_open(&page->handler_label, &page->references, start, tag, attributes);
    }
    bool is_link = page->references.list.count > start;
    if (tag->tag == TAG_INPUT)
        note_unseen_value(page->source, tag);
    if (tag->tag == TAG_FORM)
        menu_read_form(&page->menu, tag, attributes);
    if (tag->tag == TAG_SELECT) {
        menu_read_select(&page->menu, &page->scripts, tag, attributes);
        pager_read_select(&page->pager, tag, attributes);
    } else if (tag->kind != TOKEN_START_TAG) {
        page->pager.is_in_post_form &= tag->tag != TAG_FORM;
    } else if (tag->tag == TAG_OPTION) {
        if (is_link || !menu_read_option(&page->menu, &page->scripts, tag))
            pager_read_option(&page->pager);
        else if (page->wants & EXTRACT_LABELS)
            label_open(&page->handler_label, &page->references, start, tag, attributes);
    } else if (!has_page_reference(&page->references, start)) {
        pager_read_control(&page->pager, page->source, tag, attributes);
    }
}

static void count_visible_text(struct page_reader *page, const struct token *token)
{
    for (size_t i = 0; !page->is_in_noscript && i < token->text.len && page->visible_characters < ENOUGH_TEXT;
         i++)
        if (!ascii_is_space(token->text.ptr[i]))
            page->visible_characters++;
}

static bool shows_content(const struct token *token)
{
    return token->tag == TAG_TITLE || token->tag == TAG_TEXTAREA;
}

static void hash_token(struct page_reader *page, const struct token *token)
{
    fingerprint_add_verbatim(page->source, token->text);
    if (shows_content(token))
        fingerprint_add_verbatim(page->source, token->content);
}

static void fingerprint_token(struct page_reader *page, const struct token *token)
{
    if (token->text.len)
        fingerprint_add_text(&page->fingerprinter, source_decode(page->source, token->text, IN_TEXT));
    if (token->traits & TRAIT_BLOCK || token->tag == TAG_TITLE || token->kind == TOKEN_NOTHING)
        fingerprint_end_block(&page->fingerprinter);
    if (shows_content(token))
        fingerprint_add_text(&page->fingerprinter, source_decode(page->source, token->content, IN_TEXT));
}

static bool starts_script(const struct token *token)
{
    return token->tag == TAG_SCRIPT && token->kind == TOKEN_START_TAG && is_executable(token);
}

static void read_token(struct page_reader *page, const struct token *token)
{
    if (page->visible_characters < ENOUGH_TEXT)
        count_visible_text(page, token);
    if (token->tag == TAG_NOSCRIPT)
        page->is_in_noscript = token->kind == TOKEN_START_TAG;
    if (!page->shell.has_content)
        shell_read(&page->shell, token, starts_script(token));
    if (slots_want(&page->slots, token))
        slots_read(&page->slots, token, starts_script(token));
    if (page->wants & (EXTRACT_VERBATIM | EXTRACT_FINGERPRINT))
        hash_token(page, token);
    if (page->wants & EXTRACT_FINGERPRINT)
        fingerprint_token(page, token);
    if (page->wants & EXTRACT_LABELS) {
        label_read(&page->label, &page->references, token);
        label_read(&page->handler_label, &page->references, token);
    }
    if (page->wants & EXTRACT_FORMS && forms_want(&page->forms, token))
        forms_read(&page->forms, token);
    if (page->forms.is_in_form && token->kind == TOKEN_START_TAG)
        forms_read_postback(&page->forms, token, tag_attributes(&page->tokenizer, token));
    if (page->scripts.declared.confirming_depth || token->attributes & HAS(HX_CONFIRM))
        declared_track_confirm(&page->scripts.declared, token);
    if (page->pager.tokens_left)
        pager_read_label(&page->pager, page->source, token);
    /* Browsers refuse a file from disk that is to be checked by either of these. */
    if (token->kind == TOKEN_START_TAG && token->tag != TAG_BASE && token->tag != TAG_META)
        remove_attributes(page, token, HAS(INTEGRITY) | HAS(CROSSORIGIN));
    size_t start = page->references.list.count;
    if (token->kind == TOKEN_START_TAG &&
        (token->attributes & (LINK_ATTRIBUTES | HAS(OTHER)) || may_have_listener(page, token)))
        read_references(page, token);
    if (token->traits & TRAIT_FORM)
        read_control(page, token, start);
    if (token->traits & TRAIT_HEAD && token->kind == TOKEN_START_TAG)
        read_head_element(page, token);
}

struct references read_page(struct source *source, unsigned wants)
{
    struct page_reader page = {
        .source = source,
        .wants = wants & EXTRACT_FORMS ? wants | EXTRACT_LABELS : wants,
        .tokenizer = tokenizer_of(source->content, source->is_xhtml),
        .references = {.source = source},
        .scripts = {.references = &page.references},
        .forms = {.source = source},
        .fingerprinter = {.source = source},
    };
    if (source->is_xhtml)
        references_add_xml_styles(&page.references, source->content);
    scripted_look_for_listeners(&page.scripts);
    struct token token;
    while (tokenizer_next(&page.tokenizer, &token))
        read_token(&page, &token);
    scripted_finish(&page.scripts, page.visible_characters >= ENOUGH_TEXT);
    if (!source->is_nested)
        references_resolve(&page.references);
    forms_finish(&page.forms);
    enum template_extent template =
        page.slots.has_scripts ? template_extent_of(source->content, source->is_xhtml) : TEMPLATE_NONE;
    source->document->loads_body |= slots_are_loaded(&page.slots, source->content, source->is_xhtml) ||
                                    shell_is_relay(&page.shell) || template == TEMPLATE_PART;
    source->document->is_shell = shell_is_found(&page.shell) || template == TEMPLATE_WHOLE;
    source->document->looks_empty =
        (page.has_scripts && page.visible_characters < ENOUGH_TEXT) || template == TEMPLATE_WHOLE;
    return page.references;
}
