#include "extract/html/menus.h"

#include "extract/html/tag_links.h"
#include "extract/script/values.h"

enum {
    MAX_MENU_HANDLER_SIZE = 512, /* each option repeats a part of it */
    MAX_TOKENS_TO_BUTTON = 8,
};

static str attribute_named(str attributes, const char *name)
{
    for (struct html_attribute attribute; html_next_attribute(&attributes, &attribute);)
        if (str_eq_nocase(attribute.name, str_of(name)))
            return attribute.value;
    return S("");
}

struct go_button {
    bool exists;
    str handler;
};

/* The button that follows the options, with no other field or row between. Each token is looked at twice at
 * most. */
static struct go_button go_button_after(const struct source *source, str attributes)
{
    struct tokenizer tokenizer =
        tokenizer_of(str_between(end_of(attributes), end_of(source->content)), source->is_xhtml);
    struct token token;
    while (tokenizer_next(&tokenizer, &token) && token.tag != TAG_SELECT)
        continue;
    for (int count = 0;
         token.kind != TOKEN_NOTHING && count < MAX_TOKENS_TO_BUTTON && tokenizer_next(&tokenizer, &token);
         count++) {
        if (token.tag == TAG_SELECT || token.tag == TAG_FORM || token.tag == TAG_TR)
            break;
        if (token.kind != TOKEN_START_TAG || token_has_word(&token, ATTRIBUTE_TYPE, "hidden"))
            continue;
        str script = tag_click_script(&token, tag_attributes(&tokenizer, &token));
        if (script.len || token.tag == TAG_BUTTON || token.tag == TAG_INPUT)
            return (struct go_button){script.len || tag_is_submit_button(&token), script};
    }
    return (struct go_button){0};
}

static str string_at(struct source *source, const struct outline *outline, size_t index)
{
    struct buf value = {0};
    if (outline_at(outline, index)->kind == SCRIPT_STRING)
        script_unescape(&value, outline_at(outline, index)->text);
    return arena_take_buf(source->arena, &value);
}

/* Reads "[string +] value [+ string]". */
static void read_destination(struct menu_reader *menu, struct source *source, const struct outline *outline,
                             size_t start)
{
    size_t end = outline_expression_end(outline, start), strings = 0, operands = 1;
    bool has_value = false;
    for (size_t i = start; i < end; i++) {
        has_value = has_value || outline_is(outline, i, "value") || outline_is(outline, i, "val");
        if (outline_at(outline, i)->kind == SCRIPT_STRING)
            strings++;
        if (outline_is(outline, i, "+"))
            operands++;
    }
    menu->prefix = string_at(source, outline, start);
    menu->suffix = string_at(source, outline, end - 1);
    if (!has_value || operands != strings + 1 ||
        strings != (menu->prefix.len ? 1U : 0U) + (menu->suffix.len ? 1U : 0U))
        return;
    menu->kind = strings ? MENU_PATTERN : MENU_DIRECT;
    /* A choice that goes with a record's id most often sets one of its fields. */
    menu->is_doubtful = text_has_digit(menu->prefix) || text_has_digit(menu->suffix) ||
                        (str_starts(menu->prefix, S("?")) && text_has_digit(url_path(source->url)));
}

/* By a function, or by a variable, the value may go anywhere. */
static void read_opaque(struct menu_reader *menu, enum callee_meaning meaning)
{
    menu->kind = meaning == CALLEE_CHANGES ? MENU_NONE : MENU_OPAQUE;
    menu->is_doubtful = meaning == CALLEE_MAY_CHANGE;
    menu->is_control = meaning == CALLEE_UNKNOWN || meaning == CALLEE_REQUESTS;
}

static void read_handler(struct menu_reader *menu, struct script_reader *scripts,
                         const struct outline *outline)
{
    enum address_use use;
    str callee = S("");
    for (size_t i = 0, start; i < outline->tokens.count; i++) {
        if ((start = script_destination_at(outline, i, &use))) {
            read_destination(menu, scripts->references->source, outline, start);
            if (!menu->kind && outline_expression_end(outline, start) == start + 1)
                read_opaque(menu, CALLEE_NAVIGATES);
            return;
        }
        if (!callee.len && outline_is(outline, i + 1, "(") &&
            !outline_is_one_of(outline, i, SCRIPT_WORD, "if return void"))
            callee = outline_at(outline, i)->text;
    }
    read_opaque(menu, scripted_meaning_of(scripts, callee));
}

void menu_read_form(struct menu_reader *menu, const struct token *tag, str attributes)
{
    menu->is_in_form = tag->kind == TOKEN_START_TAG;
    menu->form_handler = tag->kind == TOKEN_START_TAG ? attribute_named(attributes, "onsubmit") : S("");
}

void menu_read_select(struct menu_reader *menu, struct script_reader *scripts, const struct token *tag,
                      str attributes)
{
    *menu = (struct menu_reader){.form_handler = menu->form_handler, .is_in_form = menu->is_in_form};
    if (tag->kind != TOKEN_START_TAG)
        return;
    struct source *source = scripts->references->source;
    str handler = attribute_named(attributes, "onchange");
    struct go_button button = handler.len ? (struct go_button){0} : go_button_after(source, attributes);
    if (button.exists)
        handler = button.handler.len ? button.handler : menu->form_handler;
    if (handler.len > MAX_MENU_HANDLER_SIZE)
        return;
    handler = handler.len ? source_keep(source, handler, IN_ATTRIBUTE) : scripted_listener_of(scripts, tag);
    if (handler.len > MAX_MENU_HANDLER_SIZE)
        return;
    struct outline outline;
    outline_init(&outline, handler);
    str name = token_value(tag, tag->attributes & HAS(NAME) ? ATTRIBUTE_NAME : ATTRIBUTE_ID);
    /* One that is no field of a form is there because a script listens to it. */
    bool has_listener = !(tag->attributes & HAS(NAME) && menu->is_in_form) || name_leads_to_page(name);
    if ((handler.len || has_listener) && !script_may_change_data(&outline))
        read_handler(menu, scripts, &outline);
    /* Nothing shows a script, so the server is the one that sends the visitor on. */
    if (button.exists && !handler.len && name_leads_to_page(name))
        menu->is_control = false;
    if (name_is_setting(name))
        menu->is_doubtful = true;
    menu->chooses_place = name_is_place(name);
    outline_release(&outline);
}

static bool describe_option(const struct menu_reader *menu, struct source *source,
                            struct reference *reference)
{
    str value = source_decode(source, reference->text, IN_ATTRIBUTE);
    switch (menu->kind) {
    case MENU_DIRECT:
        reference->syntax = SYNTAX_ATTRIBUTE;
        return value.ptr[0] != '#' &&
               (str_find_char(value, '.') != STR_NONE || str_find_char(value, '/') != STR_NONE ||
                str_find_char(value, '?') != STR_NONE);
    case MENU_PATTERN:
        reference->address = str_of(arena_printf(source->arena, "%.*s%.*s%.*s", STR_ARG(menu->prefix),
                                                 STR_ARG(value), STR_ARG(menu->suffix)));
        return reference->address.ptr[0] != '#';
    default:
        return text_looks_like_address(value);
    }
}

bool menu_read_option(const struct menu_reader *menu, struct script_reader *scripts, const struct token *tag)
{
    struct reference reference = {.text = trimmed(token_value(tag, ATTRIBUTE_VALUE)), .role = ROLE_PAGE};
    if (!menu->kind || !reference.text.len || tag->attributes & HAS(DISABLED) ||
        !describe_option(menu, scripts->references->source, &reference))
        return false;
    str address = reference.address.len
                      ? reference.address
                      : source_decode(scripts->references->source, reference.text, IN_ATTRIBUTE);
    if (menu->is_doubtful || (!menu->chooses_place && address_passes_value(address)))
        reference.flags = LINK_SCRIPTED_METHOD;
    else if (menu->is_control)
        reference.flags = LINK_IS_CONTROL;
    return references_add(scripts->references, reference);
}
