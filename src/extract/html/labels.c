#include "extract/html/labels.h"

#include "extract/html/tag_links.h"
#include "keywords/forms.h"

enum {
    MAX_CUES = 8 /* of one anchor */
};

static block_marks mark_untidy(block bytes)
{
    return (bytes == '&') | ((block_marks)bytes < ' ');
}

static str label_of(struct source *source, str raw, enum text_context context)
{
    raw = trimmed(raw);
    str head = str_head(raw, LABEL_LIMIT);
    if (scan_until(head, end_of(source->body), mark_untidy) == head.len)
        return head;
    return source_keep_line(source, source_decode_slowly(source, raw, context), LABEL_LIMIT);
}

static void add_text(struct label_reader *reader, struct source *source, str raw)
{
    str more = label_of(source, raw, IN_TEXT);
    if (reader->text.len == 0) {
        reader->text = more;
    } else if (more.len && reader->text.len + more.len < LABEL_LIMIT) {
        bool has_space = reader->ends_in_space || !ascii_is_alnum(raw.ptr[0]);
        size_t start = has_space ? reader->text.len + 1 : reader->text.len;
        char *joined = arena_alloc(source->arena, start + more.len);
        memcpy(joined, reader->text.ptr, reader->text.len);
        joined[reader->text.len] = ' ';
        memcpy(joined + start, more.ptr, more.len);
        reader->text = (str){joined, start + more.len};
    }
    reader->ends_in_space = !ascii_is_alnum(raw.ptr[raw.len - 1]);
}

static void add_cue(struct label_reader *reader, struct source *source, enum cue_kind kind, str raw)
{
    if (!raw.len || reader->cue_count == MAX_CUES)
        return;
    str text = kind == CUE_CAPTION ? label_of(source, raw, IN_ATTRIBUTE) : str_head(raw, LABEL_LIMIT);
    if (kind == CUE_CAPTION && !reader->first_caption.len)
        reader->first_caption = text;
    struct cue *cue = ARENA_NEW(source->arena, struct cue);
    *cue = (struct cue){text, kind, reader->cues};
    reader->cues = cue;
    reader->cue_count++;
}

/* "trash" of "img/trash.png?v=2" and of "icons.svg#trash". */
static str picture_name(str address)
{
    size_t hash = str_find_last(address, '#');
    if (hash != STR_NONE)
        return str_skip(address, hash + 1);
    str path = str_next(&address, '?');
    size_t slash = str_find_last(path, '/');
    str file = str_skip(path, slash == STR_NONE ? 0 : slash + 1);
    return str_starts_nocase(path, S("data:")) ? S("") : str_next(&file, '.');
}

static void add_cues(struct label_reader *reader, struct source *source, const struct token *tag)
{
    add_cue(reader, source, CUE_CAPTION, token_value(tag, ATTRIBUTE_TITLE));
    add_cue(reader, source, CUE_CAPTION, token_value(tag, ATTRIBUTE_ARIA_LABEL));
    add_cue(reader, source, CUE_CAPTION, token_value(tag, ATTRIBUTE_ALT));
    if (tag->tag == TAG_TITLE)
        add_cue(reader, source, CUE_CAPTION, tag->content);
    add_cue(reader, source, CUE_ICON, token_value(tag, ATTRIBUTE_CLASS));
    if (tag->tag == TAG_IMG || tag->tag == TAG_INPUT)
        add_cue(reader, source, CUE_ICON, picture_name(token_value(tag, ATTRIBUTE_SRC)));
    if (tag->tag == TAG_USE)
        add_cue(reader, source, CUE_ICON,
                picture_name(
                    token_value(tag, tag->attributes & HAS(HREF) ? ATTRIBUTE_HREF : ATTRIBUTE_XLINK__HREF)));
}

/* Scripts show these as they would a title: data-original-title, data-tooltip. */
static void add_tooltips(struct label_reader *reader, struct source *source)
{
    struct html_attribute attribute;
    for (str rest = reader->attributes; html_next_attribute(&rest, &attribute);)
        if (attribute.id == ATTRIBUTE_OTHER && (str_ends_nocase(attribute.name, S("title")) ||
                                                str_find_nocase(attribute.name, S("tip")) != STR_NONE))
            add_cue(reader, source, CUE_CAPTION, attribute.value);
}

/* Whether a script asks before it lets the click through, or sends a form in its place. */
static bool is_intercepted(const struct label_reader *reader)
{
    if (!reader->may_be_intercepted)
        return false;
    str attributes = reader->attributes;
    struct html_attribute attribute;
    while (html_next_attribute(&attributes, &attribute)) {
        bool is_handler = str_starts_nocase(attribute.name, S("on"));
        str text = is_handler || attribute.id == ATTRIBUTE_CLASS ? attribute.value : attribute.name;
        size_t at = str_find_nocase(text, S("confirm"));
        if ((at != STR_NONE && !str_starts(str_skip(text, at), S("confirmed"))) ||
            (is_handler && str_find(text, S("submit(")) != STR_NONE))
            return true;
    }
    return false;
}

static void label_links(const struct label_reader *reader, struct references *references, str label)
{
    /* A button that says yes answers a dialog's question. */
    bool confirms =
        reader->element.len && (name_is_among(label, WORDS_YES) || str_eq_nocase(label, S("yes")));
    unsigned flags = LINK_IS_ANCHOR | (reader->text.len ? LINK_HAS_TEXT : 0) |
                     (confirms || is_intercepted(reader) ? LINK_SCRIPTED_METHOD : 0);
    for (size_t i = reader->index; i < reader->end; i++) {
        struct link *link = &references->list.items[i];
        if (link->role == ROLE_PAGE) {
            link->label = label;
            link->cues = reader->cues;
            link->flags |= (uint16_t)flags;
        }
    }
}

static void close_label(struct label_reader *reader, struct references *references)
{
    struct source *source = references->source;
    if (!reader->text.len)
        add_tooltips(reader, source);
    str label = reader->text.len ? reader->text : reader->first_caption;
    if (reader->index != LABEL_OF_COMMAND) {
        label_links(reader, references, label);
    } else if (source->document->commands.count < EXTRACT_CONTROL_LIMIT) {
        VEC_PUSH_IN(source->arena, &source->document->commands, label);
    }
    reader->is_open = false;
}

void label_open(struct label_reader *reader, struct references *references, size_t index,
                const struct token *anchor, str attributes)
{
    str wrapper = reader->wrapper;
    if (reader->is_open) { /* around this one, so what it says cannot be told */
        for (size_t i = reader->index; !reader->text.len && i < reader->end; i++)
            references->list.items[i].flags |= LINK_SCRIPTED_METHOD;
        close_label(reader, references);
    }
    *reader = (struct label_reader){
        .is_open = true,
        .index = index,
        .end = references->list.count,
        .element = anchor->tag == TAG_A ? S("") : anchor->name,
        .depth = 1,
        .attributes = attributes,
        .may_be_intercepted = anchor->attributes & (HAS(OTHER) | HAS(DATA_CONFIRM) | HAS(DATA_TURBO_CONFIRM) |
                                                    HAS(HX_CONFIRM)) ||
                              str_find(token_value(anchor, ATTRIBUTE_CLASS), S("onfirm")) != STR_NONE,
    };
    if (anchor->tag == TAG_INPUT)
        reader->text = label_of(references->source, token_value(anchor, ATTRIBUTE_VALUE), IN_ATTRIBUTE);
    add_cues(reader, references->source, anchor);
    add_cue(reader, references->source, CUE_CAPTION, wrapper);
    if (anchor->traits & TRAIT_VOID)
        close_label(reader, references);
}

bool anchor_is_command(const struct token *anchor)
{
    return anchor->attributes & HAS(HREF) && !token_is_invisible(anchor) && tag_leads_nowhere(anchor);
}

static void note_wrapper(struct label_reader *reader, const struct token *token)
{
    if (reader->wrapper.len && (token->kind != TOKEN_START_TAG || trimmed(token->text).len))
        reader->wrapper = S("");
    if (token->kind == TOKEN_START_TAG && token->attributes & (HAS(TITLE) | HAS(ARIA_LABEL)) &&
        token->tag != TAG_A && !(token->traits & (TRAIT_VOID | TRAIT_RAW)))
        reader->wrapper =
            token_value(token, token->attributes & HAS(TITLE) ? ATTRIBUTE_TITLE : ATTRIBUTE_ARIA_LABEL);
}

/* The controls in a row say nothing about a click on the row. */
static bool ends_label(struct label_reader *reader, const struct token *token)
{
    if (!reader->element.len || token->kind == TOKEN_NOTHING)
        return token->tag == TAG_A || token->kind == TOKEN_NOTHING;
    if (token->kind != TOKEN_START_TAG && token->kind != TOKEN_END_TAG)
        return false;
    if (!str_eq_nocase(token->name, reader->element))
        return reader->text.len && token->kind == TOKEN_START_TAG &&
               (token->tag == TAG_A || token->tag == TAG_BUTTON || token->tag == TAG_TD);
    if (token->kind == TOKEN_END_TAG)
        return --reader->depth == 0;
    reader->depth++;
    return token->tag == TAG_OPTION || token->tag == TAG_TR || (token->tag == TAG_LI && reader->text.len);
}

void label_read(struct label_reader *reader, struct references *references, const struct token *token)
{
    if (!reader->is_open) {
        note_wrapper(reader, token);
        return;
    }
    if (token->text.len)
        add_text(reader, references->source, token->text);
    if (token->kind == TOKEN_CDATA && token->content.len)
        add_text(reader, references->source, token->content);
    if (ends_label(reader, token))
        close_label(reader, references);
    else if (token->kind == TOKEN_START_TAG)
        add_cues(reader, references->source, token);
}
