#include "extract/html/get_forms.h"

#include "extract/html/declared.h"
#include "extract/html/tag_links.h"
#include "extract/script/values.h"
#include "keywords/parameters.h"
#include "keywords/phrase.h"

enum {
    MAX_PREFIX_LENGTH = 512, /* of the action and the fields; each choice repeats them */
    MAX_LABEL_TOKENS = 4,
};

struct field {
    str name, value;
};

/* The text that follows the tag which the tokenizer has just read. */
static str text_after(struct source *source, struct tokenizer tokenizer)
{
    struct token token;
    for (int i = 0; i < MAX_LABEL_TOKENS && tokenizer_next(&tokenizer, &token); i++)
        if (trimmed(token.text).len || token.traits & TRAIT_FORM)
            return source_keep(source, trimmed(token.text), IN_TEXT);
    return S("");
}

static str label_of_button(struct source *source, const struct tokenizer *tokenizer, const struct token *tag)
{
    return tag->tag == TAG_INPUT ? source_attribute(source, tag, ATTRIBUTE_VALUE)
                                 : text_after(source, *tokenizer);
}

/* "Show", "Next page". */
static bool only_reads(struct phrase words)
{
    return phrase_reads(words) ||
           (words.first & KEYWORD_ONWARD && !words.unknown && !(words.all & KEYWORD_ANY_VERB));
}

static void add_field(struct buf *out, str name, str value)
{
    url_form_encode(out, name);
    buf_add_char(out, '=');
    url_form_encode(out, value);
    buf_add_char(out, '&');
}

static bool has_script(const struct tokenizer *tokenizer, const struct token *tag)
{
    str attributes = tag_attributes(tokenizer, tag);
    return tag_has_scripted_method(tag) || tag_click_script(tag, attributes).len ||
           str_find_nocase(attributes, S("onsubmit")) != STR_NONE;
}

/* What a look through the form has found so far. */
struct survey {
    struct buf fields;
    str menu_name;
    bool names_record, may_name_record, submits_itself, has_reading_button, has_acting_button;
};

/* False if the control makes the form more than a link. */
static bool survey_control(struct survey *survey, struct source *source, const struct tokenizer *tokenizer,
                           const struct token *tag)
{
    if (tag_is_submit_button(tag)) {
        str label = label_of_button(source, tokenizer, tag);
        struct phrase words = phrase_of(label);
        survey->has_reading_button |= only_reads(words) || str_is_one_of(label, "go go!");
        survey->has_acting_button |= (words.all & KEYWORD_ANY_VERB) != 0;
        return true;
    }
    if (tag->tag != TAG_SELECT && !(tag->tag == TAG_INPUT && token_has_word(tag, ATTRIBUTE_TYPE, "hidden")))
        return tag->tag != TAG_INPUT && tag->tag != TAG_TEXTAREA;
    str name = source_attribute(source, tag, ATTRIBUTE_NAME),
        value = source_attribute(source, tag, ATTRIBUTE_VALUE);
    if (tag->tag == TAG_SELECT) {
        bool is_first = !survey->menu_name.len;
        survey->menu_name = name;
        survey->submits_itself = str_find(tag_attributes(tokenizer, tag), S("ubmit(")) != STR_NONE;
        return is_first && name.len <= MAX_PREFIX_LENGTH &&
               keyword_flags_of(name) & (KEYWORD_DATE | KEYWORD_PAGING);
    }
    if (name.len)
        add_field(&survey->fields, name, value);
    if (value.len && !name_is_place(name)) {
        survey->may_name_record = true;
        survey->names_record |= text_has_digit(value);
    }
    return survey->fields.len <= MAX_PREFIX_LENGTH && !parameter_guards_against_forgery(name) &&
           !parameter_names_token(name);
}

/* It stops at the next form, so each token is looked at once. */
static struct get_form open_form(struct source *source, struct tokenizer tokenizer, const struct token *tag)
{
    if (token_has_word(tag, ATTRIBUTE_METHOD, "post dialog") || has_script(&tokenizer, tag))
        return (struct get_form){0};
    struct survey survey = {0};
    bool is_link = true;
    for (struct token token; is_link && tokenizer_next(&tokenizer, &token) && token.tag != TAG_FORM;)
        if (token.kind == TOKEN_START_TAG && token.traits & TRAIT_FORM && !(token.attributes & HAS(DISABLED)))
            is_link = survey_control(&survey, source, &tokenizer, &token);
    str fields = arena_take_buf(source->arena, &survey.fields);
    if (!is_link)
        return (struct get_form){0};
    /* A choice that goes with a record's id most often sets one of its fields. */
    bool is_sent = survey.has_reading_button || (survey.submits_itself && !survey.has_acting_button);
    str action = source_attribute(source, tag, ATTRIBUTE_ACTION);
    bool is_doubtful = survey.may_name_record ||
                       (!survey.has_reading_button && !action.len && text_has_digit(url_path(source->url)));
    return (struct get_form){.is_open = true,
                             .action = action,
                             .fields = fields,
                             .menu_name = survey.menu_name,
                             .menu_reads = is_sent && !survey.names_record,
                             .is_doubtful = is_doubtful};
}

static str without_query(str action)
{
    return trimmed(str_head(action, MIN(str_find_char(action, '?'), str_find_char(action, '#'))));
}

/*
 * Rewriting changes the action, and must not change the number of links. So one that its address speaks
 * against is a mention.
 */
static bool add_link(const struct get_form *form, struct references *references, const struct token *tag,
                     str action, struct field field, bool reads)
{
    bool fits = action.len <= MAX_PREFIX_LENGTH;
    struct buf address = {0};
    buf_printf(&address, "%.*s?%.*s", STR_ARG(str_head(action, MAX_PREFIX_LENGTH)), STR_ARG(form->fields));
    if (field.name.len)
        add_field(&address, field.name, field.value);
    bool is_own_page = address.len == 1;
    address.len -= is_own_page ? 0 : 1; /* its last '?' or '&' */
    struct reference reference = {
        .text = tag->name,
        .address = arena_take_buf(references->source->arena, &address),
        .role = reads && fits && !is_own_page ? ROLE_PAGE : ROLE_MENTION,
        .flags = form->menu_name.len || address_names_file(action) ? 0 : LINK_IS_CONTROL};
    if (form->menu_name.len && form->is_doubtful)
        reference.flags |= DOUBTFUL_LINK;
    return references_add(references, reference);
}

/* An anchor's "delete.html" is mostly a page of a manual, and a form's is not. */
static bool opens_file(struct phrase label, str action)
{
    size_t slash = str_find_last(action, '/');
    struct phrase name = phrase_of(str_skip(action, slash == STR_NONE ? 0 : slash + 1));
    return address_names_file(action) && (label.count || label.has_number) &&
           !((label.all | name.all) & (KEYWORD_COMMAND | KEYWORD_VERB | KEYWORD_LOGOUT));
}

static bool add_button(const struct get_form *form, struct references *references,
                       const struct tokenizer *tokenizer, const struct token *tag)
{
    struct source *source = references->source;
    if (has_script(tokenizer, tag) || token_has_word(tag, ATTRIBUTE_FORMMETHOD, "post dialog") ||
        token_has_word(tag, ATTRIBUTE_TYPE, "image"))
        return false;
    str action =
        without_query(tag->attributes & HAS(FORMACTION) ? source_attribute(source, tag, ATTRIBUTE_FORMACTION)
                                                        : form->action);
    struct field field = {source_attribute(source, tag, ATTRIBUTE_NAME),
                          source_attribute(source, tag, ATTRIBUTE_VALUE)};
    struct phrase words = phrase_of(label_of_button(source, tokenizer, tag));
    bool has_fields = form->fields.len || field.name.len;
    return add_link(form, references, tag, action, field,
                    only_reads(words) || (!has_fields && opens_file(words, action)));
}

static bool add_choice(const struct get_form *form, struct references *references,
                       const struct tokenizer *tokenizer, const struct token *tag)
{
    struct source *source = references->source;
    str value = tag->attributes & HAS(VALUE) ? source_attribute(source, tag, ATTRIBUTE_VALUE)
                                             : text_after(source, *tokenizer);
    str action = without_query(form->action);
    return form->menu_reads && text_has_digit(value) &&
           add_link(form, references, tag, action, (struct field){form->menu_name, value},
                    !address_passes_value(action));
}

bool get_form_read(struct get_form *form, struct references *references, const struct tokenizer *tokenizer,
                   const struct token *tag)
{
    bool is_start = tag->kind == TOKEN_START_TAG;
    if (tag->tag == TAG_FORM)
        *form = is_start ? open_form(references->source, *tokenizer, tag) : (struct get_form){0};
    if (!form->is_open || !is_start || tag->attributes & HAS(DISABLED))
        return false;
    if (form->menu_name.len)
        return tag->tag == TAG_OPTION && add_choice(form, references, tokenizer, tag);
    return tag_is_submit_button(tag) && add_button(form, references, tokenizer, tag);
}
