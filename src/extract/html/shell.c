#include "extract/html/shell.h"

#include "extract/source.h"
#include "keywords/forms.h"

enum {
    MAX_PLACEHOLDER_LENGTH = 60,
    MAX_REDIRECT_LENGTH = 400,
    MAX_FRAME_TEXT = 200, /* outside its links */
    MAX_LOADER_LENGTH = 4000,
    MIN_LABELS = 8,  /* of an application's frame; a page that passes a login on has fewer */
    MIN_BLANKS = 10, /* of a template that is more than a widget */
};

/* "Loading, please wait", and in any language "Chargement…". */
static bool is_placeholder(str text)
{
    return text.len <= MAX_PLACEHOLDER_LENGTH &&
           (str_ends(text, S("...")) || str_ends(text, S("…")) || str_ends(text, S("&hellip;")) ||
            text_mentions(text, WORDS_WAITING));
}

static bool merely_redirects(const struct token *script)
{
    return script->content.len <= MAX_REDIRECT_LENGTH && str_find(script->content, S("location")) != STR_NONE;
}

static bool leads_on(const struct token *tag)
{
    if (tag->tag == TAG_META)
        return str_eq_nocase(token_value(tag, ATTRIBUTE_HTTP_EQUIV), S("refresh"));
    if (tag->tag == TAG_A || tag->tag == TAG_AREA)
        return tag->attributes & HAS(HREF);
    return tag->tag == TAG_FRAME || tag->tag == TAG_IFRAME;
}

static bool is_visible_control(const struct token *tag)
{
    if (tag->tag == TAG_INPUT)
        return !str_eq_nocase(token_value(tag, ATTRIBUTE_TYPE), S("hidden"));
    return tag->tag == TAG_BUTTON || tag->tag == TAG_SELECT || tag->tag == TAG_TEXTAREA;
}

static bool is_picture(const struct token *tag)
{
    static const enum attribute names[] = {ATTRIBUTE_SRC, ATTRIBUTE_ALT, ATTRIBUTE_CLASS, ATTRIBUTE_ID};
    if (tag->tag != TAG_IMG && tag->tag != TAG_VIDEO && tag->tag != TAG_AUDIO)
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_mentions(token_value(tag, names[i]), WORDS_SPLASH))
            return false;
    return !token_is_invisible(tag);
}

/* A custom element, or an id as frameworks give it. */
static bool is_mount_point(const struct token *tag)
{
    str id = token_value(tag, ATTRIBUTE_ID);
    return str_find_char(tag->name, '-') != STR_NONE || text_mentions(id, WORDS_MOUNT_POINT) ||
           text_mentions(id, WORDS_SPLASH);
}

static void read_layout(struct shell_reader *reader, const struct token *token)
{
    bool is_start = token->kind == TOKEN_START_TAG;
    bool ends_empty_block = reader->follows_named_block && token->kind == TOKEN_END_TAG;
    reader->has_mount_point |= ends_empty_block || (is_start && is_mount_point(token));
    reader->has_picture |= is_start && is_picture(token);
    reader->follows_named_block = is_start && token->traits & TRAIT_BLOCK && token->attributes & HAS(ID);
}

static void read_text(struct shell_reader *reader, str text, bool is_cell)
{
    if (is_placeholder(text))
        reader->starts_waiting |= !reader->labels;
    else if (is_cell)
        reader->has_content = true;
    else
        reader->labels++;
    /* Labels are content unless a placeholder came first. */
    reader->has_content |= text.len > MAX_PLACEHOLDER_LENGTH || !reader->starts_waiting;
}

static void read_tag(struct shell_reader *reader, const struct token *tag)
{
    reader->has_form |= tag->tag == TAG_FORM;
    reader->has_content |= leads_on(tag);
    if (reader->has_form && is_visible_control(tag)) {
        reader->labels++;
        reader->has_content |= !reader->starts_waiting || tag->tag == TAG_INPUT || tag->tag == TAG_TEXTAREA;
    }
}

void shell_read(struct shell_reader *reader, const struct token *token, bool is_script)
{
    bool is_start = token->kind == TOKEN_START_TAG;
    str text = str_trim(token->text);
    if (!reader->is_in_noscript && text.len)
        read_text(reader, text, token->tag == TAG_TD);
    if (!reader->is_in_noscript && is_start)
        read_tag(reader, token);
    if (!reader->is_in_noscript && !reader->has_mount_point)
        read_layout(reader, token);
    if (token->tag == TAG_NOSCRIPT)
        reader->is_in_noscript = is_start;
    reader->has_program |= is_script && !merely_redirects(token);
}

bool shell_is_found(const struct shell_reader *reader)
{
    if (!reader->has_program || reader->has_content)
        return false;
    return reader->labels ? reader->labels >= MIN_LABELS
                          : !reader->has_form && (!reader->has_picture || reader->has_mount_point);
}

static bool repeats_element(str attributes)
{
    for (struct html_attribute attribute; html_next_attribute(&attributes, &attribute);)
        if (str_is_one_of(attribute.name,
                          "ng-repeat data-ng-repeat ng-repeat-start dir-paginate v-for x-for"))
            return true;
    return false;
}

/* A page about templates shows their blanks too, but has no element that is to be repeated. */
enum template_extent template_extent_of(str html, bool is_xhtml)
{
    if (str_find(html, S("{{")) == STR_NONE)
        return TEMPLATE_NONE;
    struct tokenizer tokenizer = tokenizer_of(html, is_xhtml);
    size_t blanks = 0;
    bool has_loop = false;
    for (struct token token; tokenizer_next(&tokenizer, &token);) {
        blanks += str_find(token.text, S("{{")) != STR_NONE;
        if (!has_loop && token.kind == TOKEN_START_TAG && token.attributes & HAS(OTHER))
            has_loop = repeats_element(tag_attributes(&tokenizer, &token));
    }
    if (!has_loop || !blanks)
        return TEMPLATE_NONE;
    return blanks < MIN_BLANKS ? TEMPLATE_PART : TEMPLATE_WHOLE;
}

static bool has_any(str text, const char *parts)
{
    for (str rest = str_of(parts), part; (part = str_next_word(&rest)).len;)
        if (str_find(text, part) != STR_NONE)
            return true;
    return false;
}

/* One that waits for a reader, as a search box does, loads no body. */
static bool is_loader(str script)
{
    return script.len <= MAX_LOADER_LENGTH && has_any(script, "fetch( XMLHttpRequest .load( .ajax( $.get") &&
           !has_any(script, "click submit keyup keydown 'input' \"input\" change");
}

static void close_slot(struct slot_reader *reader, str text)
{
    if (text.len && !is_placeholder(text))
        return;
    reader->has_plain_slot |= reader->open_tag == TAG_MAIN;
    reader->has_mount_point |= text_mentions(reader->open_id, WORDS_MOUNT_POINT);
    if (reader->open_id.len && reader->id_count < MAX_SLOTS)
        reader->ids[reader->id_count++] = reader->open_id;
}

void slots_read(struct slot_reader *reader, const struct token *token, bool is_script)
{
    enum tag tag = token->tag;
    reader->has_scripts |= is_script;
    if (is_script && reader->loader_count < MAX_LOADERS && is_loader(token->content))
        reader->loaders[reader->loader_count++] = token->content;
    if (tag == TAG_SCRIPT && !str_trim(token->text).len)
        return; /* a place may hold the script that fills it */
    if (reader->is_open && token->kind == TOKEN_END_TAG && tag == reader->open_tag)
        close_slot(reader, str_trim(token->text));
    reader->is_open =
        token->kind == TOKEN_START_TAG && token->traits & TRAIT_BLOCK && !token_is_invisible(token);
    reader->open_tag = tag;
    reader->open_id = reader->is_open ? token_value(token, ATTRIBUTE_ID) : S("");
}

/* Whether it has menus and a few labels, and no paragraph or cell. Full pages mount their dialogs too. */
static bool is_bare_frame(str html, bool is_xhtml)
{
    struct tokenizer tokenizer = tokenizer_of(html, is_xhtml);
    size_t length = 0;
    bool is_skipped = false;
    for (struct token token; length <= MAX_FRAME_TEXT && tokenizer_next(&tokenizer, &token);) {
        size_t text = is_skipped ? 0 : str_trim(token.text).len;
        if (text && token.kind == TOKEN_END_TAG && str_is_one_of(token.name, "p td dd li"))
            return false;
        length += text;
        if (token.tag == TAG_A || token.tag == TAG_NOSCRIPT)
            is_skipped = token.kind == TOKEN_START_TAG;
    }
    return length <= MAX_FRAME_TEXT;
}

bool slots_are_loaded(const struct slot_reader *reader, str html, bool is_xhtml)
{
    for (size_t i = 0; i < reader->loader_count; i++)
        for (size_t k = 0; k < reader->id_count; k++)
            if (str_find(reader->loaders[i], reader->ids[k]) != STR_NONE)
                return true;
    return reader->has_scripts &&
           (reader->has_plain_slot || (reader->has_mount_point && is_bare_frame(html, is_xhtml)));
}
