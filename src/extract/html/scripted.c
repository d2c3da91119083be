#include "extract/html/scripted.h"

#include "extract/html/tag_links.h"
#include "extract/html/written.h"
#include "extract/script/listeners.h"
#include "extract/script/values.h"

/* In bytes. Longer code is a library or data, which names no page. */
enum {
    MAX_ATTRIBUTES = 64, /* of one tag; each may have the others read again */
    MAX_HANDLER_SIZE = 8 << 10,
    MAX_SCRIPT_SIZE = 256 << 10,
    MAX_FILE_SIZE = 32 << 10,
    MAX_CALLED_ADDRESS_LENGTH = 512, /* each call repeats it */
};

/* One handler or script element. */
struct code {
    struct compound value;
    enum text_context context;
    bool needs_click;
    bool may_change_data;
    bool sets_state;
    bool is_button;
    struct script_functions own; /* of a script element */
};

/* Most scripts are ruled out by this, at a fraction of the cost of reading them. */
static bool may_name_address(str code)
{
    static const str words[] = {S_INIT("location"), S_INIT("open"), S_INIT(".load"),
                                S_INIT("fetch"),    S_INIT(".get"), S_INIT("ajax"),
                                S_INIT("src"),      S_INIT("href"), S_INIT(".m3u8")};
    for (size_t i = 0; code.len <= MAX_SCRIPT_SIZE && i < COUNT_OF(words); i++)
        if (str_find(code, words[i]) != STR_NONE)
            return true;
    return false;
}

static bool may_listen(str code)
{
    return code.len <= MAX_SCRIPT_SIZE && str_find(code, S("click")) != STR_NONE && may_name_address(code);
}

void scripted_look_for_listeners(struct script_reader *reader)
{
    const struct source *source = reader->references->source;
    struct tokenizer tokenizer = tokenizer_of(source->content, source->is_xhtml);
    for (struct token token; tokenizer_next_script(&tokenizer, &token);) {
        if (!may_listen(token.content))
            continue;
        reader->may_listen = true;
        struct opened_data *known = &reader->declared.opened;
        if ((known->name.len && !known->is_doubtful) || str_find(token.content, S("data")) == STR_NONE)
            continue;
        struct outline outline;
        outline_init(&outline, token.content);
        struct opened_data opened = script_opened_data(&outline);
        *known = opened.name.len ? opened : *known;
        outline_release(&outline);
    }
}

/* A handler may call what is declared further down, and a listener is mostly wired there. */
static struct script_functions *functions_of_page(struct script_reader *reader)
{
    const struct source *source = reader->references->source;
    struct tokenizer tokenizer = tokenizer_of(source->content, source->is_xhtml);
    for (struct token token; !reader->has_functions && tokenizer_next_script(&tokenizer, &token);) {
        if (token.content.len > MAX_SCRIPT_SIZE)
            continue;
        struct outline outline;
        outline_init(&outline, token.content);
        script_functions_add(&reader->functions, &outline);
        outline_release(&outline);
    }
    reader->has_functions = true;
    return &reader->functions;
}

enum callee_meaning scripted_meaning_of(struct script_reader *reader, str callee)
{
    return callee.len ? script_functions_meaning(functions_of_page(reader), callee) : CALLEE_UNKNOWN;
}

/* The name of the first listener on the element's id or on one of its classes; or empty. */
static str find_listener(struct script_reader *reader, const struct token *tag)
{
    struct listener_target target = {'#', token_value(tag, ATTRIBUTE_ID)};
    for (str classes = token_value(tag, ATTRIBUTE_CLASS); target.name.len || classes.len;
         target = (struct listener_target){'.', str_next_word(&classes)}) {
        str name = listener_name(reader->references->source->arena, target);
        if (script_functions_body(functions_of_page(reader), name).len)
            return name;
    }
    return S("");
}

str scripted_listener_of(struct script_reader *reader, const struct token *tag)
{
    return script_functions_body(&reader->functions, find_listener(reader, tag));
}

/* Whether the code only calls the function that spells it out. */
static bool is_in_function(const struct script_address *address)
{
    return address->use != USE_ARGUMENT && address->callee.len;
}

/* A click that stays on the page, or that hands a record a value, is there to do something. */
static bool is_control(const struct code *code, const struct script_address *address,
                       enum callee_meaning callee)
{
    if (address->use == USE_CONTENT || callee == CALLEE_REQUESTS || is_in_function(address))
        return true;
    return (code->is_button || callee == CALLEE_SHOWS) && text_has_digit(address->text) &&
           address_passes_value(address->text);
}

/* The functions that describe a reference are false if the address makes none. */
static bool describe_clicked(const struct code *code, const struct script_address *address,
                             enum callee_meaning callee, struct reference *reference)
{
    bool changes = code->may_change_data || callee == CALLEE_CHANGES;
    reference->role = changes ? ROLE_MENTION : ROLE_PAGE;
    if (changes || code->sets_state)
        reference->flags |= LINK_SCRIPTED_METHOD;
    else if (callee_is_doubtful(callee) && !(callee == CALLEE_UNKNOWN && address_names_file(address->text)))
        reference->flags |= DOUBTFUL_LINK;
    else if (is_control(code, address, callee))
        reference->flags |= LINK_IS_CONTROL;
    return !changes || reference->syntax != SYNTAX_NONE;
}

static bool describe_automatic(const struct code *code, const struct script_address *address,
                               struct reference *reference)
{
    bool is_sure = address->timing == TIMING_ALWAYS;
    reference->role = is_sure && address->use == USE_CONTENT ? ROLE_FRAME : ROLE_PAGE;
    if (!is_sure)
        reference->flags |= DOUBTFUL_LINK;
    else if (address->use == USE_NAVIGATION)
        reference->flags |= LINK_OPENS_PAGE;
    return is_sure || !code->may_change_data;
}

/* The strings of a function's address lie in its script, and not in the code that calls it. */
static str string_value(struct source *source, struct code *code, const struct script_address *address,
                        str text)
{
    if (is_in_function(address))
        return script_string_value(source, text, IN_RAW_TEXT, false);
    return script_string_value(source, compound_raw_part(&code->value, text), code->context,
                               code->value.is_url);
}

static str address_value(struct source *source, struct code *code, const struct script_address *address)
{
    str text = string_value(source, code, address, address->text);
    if (address->rest.len) {
        str rest = string_value(source, code, address, address->rest);
        text = str_of(arena_printf(source->arena, "%.*s%.*s", STR_ARG(text), STR_ARG(rest)));
    }
    /* jQuery takes a selector after the address. */
    return address->use == USE_CONTENT ? str_next_word(&text) : text;
}

static void add_address(struct script_reader *reader, struct code *code, const struct script_address *address)
{
    bool navigates = address->use == USE_NAVIGATION || address->use == USE_WINDOW;
    struct reference reference = {
        .text = address->place,
        .syntax = navigates && address->is_whole ? SYNTAX_SCRIPT : SYNTAX_NONE,
        .flags = address->use == USE_CONTENT ? LINK_SAME_ORIGIN : 0,
    };
    enum callee_meaning callee =
        address->use == USE_ARGUMENT ? scripted_meaning_of(reader, address->callee) : CALLEE_NAVIGATES;
    if (!(code->needs_click ? describe_clicked(code, address, callee, &reference)
                            : describe_automatic(code, address, &reference)))
        return;
    struct references *references = reader->references;
    reference.address = address_value(references->source, code, address);
    if (!reference.address.len || reference.address.ptr[0] == '#' ||
        !compound_add(references, &code->value, reference))
        return;
    if (!code->needs_click && address->use == USE_NAVIGATION && address->timing == TIMING_CONDITIONAL)
        VEC_PUSH(&reader->conditional_redirects, VEC_LAST(&references->list)->offset);
}

/* Puts the address of the function in the place of its call. False if it has none. */
static bool resolve_call(struct script_reader *reader, struct code *code, struct script_address *call)
{
    struct script_functions *functions =
        code->context == IN_RAW_TEXT ? &code->own : functions_of_page(reader);
    const struct script_address *destination = script_functions_destination(functions, call->callee);
    if (!destination || destination->text.len + destination->rest.len > MAX_CALLED_ADDRESS_LENGTH)
        return false;
    call->text = destination->text;
    call->rest = destination->rest;
    call->use = destination->use;
    call->timing = MAX(call->timing, destination->timing);
    return true;
}

static void find_addresses(struct script_reader *reader, struct code *code, const struct outline *outline)
{
    script_address_list *addresses = &reader->addresses;
    addresses->count = 0;
    script_find_addresses(outline, addresses);
    if (addresses->count && code->context == IN_RAW_TEXT)
        script_functions_add(&code->own, outline);
    size_t count = 0;
    VEC_EACH (address, addresses)
        if (address->use == USE_CALL ? resolve_call(reader, code, address)
                                     : address->use != USE_ARGUMENT || code->needs_click)
            addresses->items[count++] = *address;
    addresses->count = count;
}

static void read_code(struct script_reader *reader, struct code code)
{
    struct outline outline;
    outline_init(&outline, code.value.text);
    find_addresses(reader, &code, &outline);
    if (reader->addresses.count && !code.may_change_data)
        code.may_change_data = script_may_change_data(&outline);
    size_t start = reader->references->list.count;
    VEC_EACH (address, &reader->addresses)
        add_address(reader, &code, address);
    if (code.context == IN_RAW_TEXT && !reader->references->source->is_nested)
        add_written_references(reader->references, &outline, start);
    outline_release(&outline);
    compound_release(&code.value);
    script_functions_release(&code.own);
}

void scripted_read_script(struct script_reader *reader, str code)
{
    if (may_name_address(code))
        read_code(reader, (struct code){.value = compound_of_raw_text(code), .context = IN_RAW_TEXT});
}

/* It serves pages in many folders, so no address in it can be rewritten, and a condition may be about any
 * page. */
void scripted_read_file(struct references *references, str code)
{
    struct script_reader reader = {.references = references};
    size_t count = references->list.count, start = count;
    if (code.len <= MAX_FILE_SIZE)
        scripted_read_script(&reader, code);
    for (size_t i = start; i < references->list.count; i++) {
        struct link link = references->list.items[i];
        if (link.flags & LINK_UNPROVEN || link.role == ROLE_MENTION || link.url.href.ptr[0] == '?')
            continue;
        link.url.href = script_address_from_page(references->source, link.url.href);
        link.syntax = SYNTAX_NONE;
        link.flags &= (uint16_t)~LINK_OPENS_PAGE;
        references->list.items[count++] = link;
    }
    references->list.count = count;
    references_sort(references, 0);
    scripted_finish(&reader, true);
}

static void read_handler(struct script_reader *reader, const struct token *tag, str raw, bool needs_click)
{
    if (raw.len > MAX_HANDLER_SIZE)
        return;
    bool is_url = raw.ptr == trimmed(token_value(tag, ATTRIBUTE_HREF)).ptr && is_script_url(raw);
    struct compound value =
        is_url ? compound_of_script_url(str_skip(raw, strlen("javascript:"))) : compound_of(raw);
    read_code(reader, (struct code){.value = value,
                                    .context = IN_ATTRIBUTE,
                                    .needs_click = needs_click,
                                    .may_change_data = tag_has_scripted_method(tag),
                                    .sets_state = tag_holds_state(tag),
                                    .is_button = tag_is_button(tag)});
}

/* Frameworks write "@click.prevent", "x-on:click" and "ng-click". */
static bool is_click_handler(str name)
{
    if (str_starts_nocase(name, S("on")))
        return str_is_one_of(name, "onclick ondblclick onmousedown onmouseup");
    return str_ends_nocase(str_next(&name, '.'), S("click")) && !str_starts_nocase(name, S("outside")) &&
           !str_starts_nocase(name, S("away"));
}

static void read_attribute(struct script_reader *reader, const struct token *tag, str attributes,
                           const struct html_attribute *attribute)
{
    str name = attribute->name, value = trimmed(attribute->value);
    if (attribute->id == ATTRIBUTE_HREF ? is_script_url(value) : is_click_handler(name))
        read_handler(reader, tag, value, true);
    else if (attribute->id != ATTRIBUTE_OTHER)
        return;
    else if (str_eq_nocase(name, S("onload")) &&
             (tag->tag == TAG_BODY || str_eq_nocase(tag->name, S("frameset"))))
        read_handler(reader, tag, value, false);
    else
        declared_read_attribute(&reader->declared, reader->references, tag, attributes, attribute);
}

/* Whether the handler takes the click from its anchor to send a request, and shows nothing of the answer. */
static bool only_requests(str code)
{
    if (code.len > MAX_HANDLER_SIZE || str_find(code, S("href")) == STR_NONE)
        return false;
    struct outline outline;
    outline_init(&outline, code);
    bool requests = false;
    for (size_t i = 0; i < outline.tokens.count && !requests; i++)
        requests = script_requests_at(&outline, i) && !outline_is(&outline, i, "load") &&
                   script_discards_answer(&outline, i);
    outline_release(&outline);
    return requests;
}

static bool has_script_request_href(const struct token *tag, str attributes)
{
    struct html_attribute attribute;
    for (str rest = attributes; html_next_attribute(&rest, &attribute);) {
        if (is_click_handler(attribute.name) ? only_requests(attribute.value)
                                             : declared_requests_href(tag, attributes, &attribute))
            return true;
    }
    return false;
}

/* An address without a number names no record to act on, and is a page for visitors without scripts. */
static void judge_anchor(struct script_reader *reader, const struct token *tag, str attributes)
{
    struct references *references = reader->references;
    str href = trimmed(token_value(tag, ATTRIBUTE_HREF));
    if (!text_has_digit(href) || is_script_url(href) || !has_script_request_href(tag, attributes))
        return;
    struct link *link = references_find(references, (uint32_t)(href.ptr - references->source->body.ptr));
    if (link)
        link->flags |= LINK_IS_CONTROL;
}

bool scripted_read_attributes(struct script_reader *reader, const struct token *tag, str attributes)
{
    size_t count = reader->references->list.count;
    if (tag->tag == TAG_A)
        judge_anchor(reader, tag, attributes);
    struct html_attribute attribute;
    str rest = attributes;
    for (size_t i = 0; i < MAX_ATTRIBUTES && html_next_attribute(&rest, &attribute); i++)
        read_attribute(reader, tag, attributes, &attribute);
    return reader->references->list.count > count && tag->tag != TAG_BODY;
}

bool scripted_read_listener(struct script_reader *reader, const struct token *tag)
{
    str listener = find_listener(reader, tag);
    if (!listener.len)
        return false;
    size_t count = reader->references->list.count;
    struct code code = {
        .value = compound_of(token_value(tag, listener.ptr[0] == '#' ? ATTRIBUTE_ID : ATTRIBUTE_CLASS)),
        .context = IN_ATTRIBUTE,
        .needs_click = true,
        .may_change_data = tag_has_scripted_method(tag),
        .sets_state = tag_holds_state(tag)};
    struct script_address call = {.place = code.value.text, .callee = listener};
    if (resolve_call(reader, &code, &call))
        add_address(reader, &code, &call);
    compound_release(&code.value);
    return reader->references->list.count > count;
}

void scripted_finish(struct script_reader *reader, bool page_has_text)
{
    VEC_EACH (offset, &reader->conditional_redirects) {
        struct link *link = references_find(reader->references, *offset);
        if (link && !page_has_text) /* it is there only to send visitors on */
            link->flags = LINK_OPENS_PAGE;
    }
    VEC_RELEASE(&reader->addresses);
    VEC_RELEASE(&reader->conditional_redirects);
    script_functions_release(&reader->functions);
}
