#include "extract/html/forms.h"

#include "base/map.h"
#include "base/utf8.h"
#include "extract/charset.h"
#include "extract/links.h"

enum {
    CONTROL_TEXT_LIMIT = 4096, /* for the words of a button or an option */
    MAX_HEADING_LENGTH = 200,
    MAX_CALL_LENGTH = 400,
    MAX_CAPTION_LENGTH = 60, /* longer text is prose */
};

static enum control_kind kind_of(const struct token *tag, str type)
{
    static const char *const input_types[] = {
        [CONTROL_PASSWORD] = "password",       [CONTROL_HIDDEN] = "hidden",
        [CONTROL_CHECKBOX] = "checkbox",       [CONTROL_RADIO] = "radio",
        [CONTROL_SUBMIT] = "submit",           [CONTROL_IMAGE] = "image",
        [CONTROL_OTHER] = "button reset file",
    };
    if (tag->tag == TAG_BUTTON)
        return str_is_one_of(type, "button reset") ? CONTROL_OTHER : CONTROL_SUBMIT;
    if (tag->tag != TAG_INPUT)
        return tag->tag == TAG_SELECT ? CONTROL_SELECT : CONTROL_TEXTAREA;
    for (enum control_kind kind = 0; kind < COUNT_OF(input_types); kind++)
        if (str_is_one_of(type, input_types[kind]))
            return kind;
    return CONTROL_TEXT;
}

static str value_of(struct source *source, const struct token *tag, enum control_kind kind)
{
    if (kind == CONTROL_TEXTAREA) {
        str text = source_keep(source, tag->content, IN_TEXT);
        str_take(&text, S("\n"));
        return text;
    }
    if ((kind == CONTROL_CHECKBOX || kind == CONTROL_RADIO) && !(tag->attributes & HAS(VALUE)))
        return S("on");
    return source_attribute(source, tag, ATTRIBUTE_VALUE);
}

static str control_label(struct source *source, const struct token *tag, enum control_kind kind)
{
    bool shows_value = tag->tag == TAG_INPUT && (kind == CONTROL_SUBMIT || kind == CONTROL_OTHER);
    const enum attribute choices[] = {shows_value ? ATTRIBUTE_VALUE : ATTRIBUTE_PLACEHOLDER,
                                      ATTRIBUTE_ARIA_LABEL, ATTRIBUTE_ALT, ATTRIBUTE_TITLE};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (token_value(tag, choices[i]).len)
            return source_attribute(source, tag, choices[i]);
    return S("");
}

static str keep_line(struct source *source, str raw, size_t limit)
{
    return raw.len ? source_keep_line(source, source_decode(source, raw, IN_TEXT), limit) : S("");
}

static str current_heading(struct form_reader *reader)
{
    if (!reader->kept_heading.ptr)
        reader->kept_heading =
            source_keep_line(reader->source, buf_str(&reader->heading), MAX_HEADING_LENGTH);
    return reader->kept_heading;
}

static void add_control(struct form_reader *reader, const struct token *tag)
{
    struct source *source = reader->source;
    str type = source_attribute(source, tag, ATTRIBUTE_TYPE);
    enum control_kind kind = kind_of(tag, type);
    struct control control = {
        .kind = kind,
        .type = type,
        .name = source_attribute(source, tag, ATTRIBUTE_NAME),
        .value = value_of(source, tag, kind),
        .id = source_attribute(source, tag, ATTRIBUTE_ID),
        .autocomplete = source_attribute(source, tag, ATTRIBUTE_AUTOCOMPLETE),
        .label = control_label(source, tag, kind),
        .caption =
            keep_line(source, kind == CONTROL_TEXT || kind == CONTROL_PASSWORD ? reader->caption : S(""),
                      MAX_CAPTION_LENGTH),
        .heading = current_heading(reader),
        .form_action = source_attribute(source, tag, ATTRIBUTE_FORMACTION),
        .form_method = source_attribute(source, tag, ATTRIBUTE_FORMMETHOD),
        .checked = tag->attributes & HAS(CHECKED),
        .disabled = tag->attributes & HAS(DISABLED) || reader->disabled_depth,
        .readonly = tag->attributes & HAS(READONLY),
        .invisible = token_is_invisible(tag),
        .is_tucked_away = reader->hider_depth > 0,
        .takes_one_character = token_has_word(tag, ATTRIBUTE_MAXLENGTH, "1"),
    };
    VEC_PUSH(&reader->controls, (struct found_control){control, reader->is_in_form ? reader->forms.count : 0,
                                                       source_attribute(source, tag, ATTRIBUTE_FORM)});
    reader->is_in_select = tag->tag == TAG_SELECT;
    reader->has_option = false;
    if (kind != CONTROL_HIDDEN)
        reader->caption = S("");
    if (tag->tag == TAG_BUTTON)
        reader->text_target = &VEC_LAST(&reader->controls)->control.label;
}

/* The last selected option counts, or else the first that is not disabled. */
static void read_option(struct form_reader *reader, const struct token *tag)
{
    bool is_chosen =
        tag->attributes & HAS(SELECTED) || !(reader->has_option || tag->attributes & HAS(DISABLED));
    if (!reader->is_in_select || !is_chosen)
        return;
    struct control *select = &VEC_LAST(&reader->controls)->control;
    select->value = source_attribute(reader->source, tag, ATTRIBUTE_VALUE);
    reader->has_option = true;
    if (!(tag->attributes & HAS(VALUE)))
        reader->text_target = &select->value;
}

/* 4.10.22.5: the first that is known. */
static const char *accepted_charset(const struct token *form)
{
    for (str rest = token_value(form, ATTRIBUTE_ACCEPT_CHARSET), label; (label = str_next_word(&rest)).len;) {
        const struct charset *charset = charset_of_label(label);
        if (charset)
            return charset->name;
    }
    return NULL;
}

/* 13.2.6.4.7: a form inside a form is ignored. */
static void start_form(struct form_reader *reader, const struct token *tag)
{
    if (reader->is_in_form)
        return;
    struct form form = {
        .id = source_attribute(reader->source, tag, ATTRIBUTE_ID),
        .name = source_attribute(reader->source, tag, ATTRIBUTE_NAME),
        .charset = accepted_charset(tag),
        .is_post = token_has_word(tag, ATTRIBUTE_METHOD, "post"),
        .is_multipart = token_has_word(tag, ATTRIBUTE_ENCTYPE, "multipart/form-data"),
    };
    VEC_PUSH(&reader->forms, (struct form_start){trimmed(token_value(tag, ATTRIBUTE_ACTION)), form});
    reader->is_in_form = true;
    reader->hider_depth = 0;
    reader->caption = S("");
}

static void read_start_tag(struct form_reader *reader, const struct token *tag)
{
    if (tag->tag == TAG_FORM)
        start_form(reader, tag);
    else if (tag->tag == TAG_OPTION)
        read_option(reader, tag);
    else if (tag->tag == TAG_FIELDSET)
        reader->disabled_depth += reader->disabled_depth || tag->attributes & HAS(DISABLED) ? 1 : 0;
    else
        add_control(reader, tag);
}

static void read_end_tag(struct form_reader *reader, const struct token *tag)
{
    if (tag->tag == TAG_FORM)
        reader->is_in_form = false;
    else if (tag->tag == TAG_SELECT)
        reader->is_in_select = false;
    else if (tag->tag == TAG_FIELDSET && reader->disabled_depth)
        reader->disabled_depth--;
}

static void read_text(struct form_reader *reader, const struct token *token)
{
    buf_add(&reader->text, source_decode(reader->source, token->text, IN_TEXT));
    bool is_postback = VEC_LAST(&reader->controls)->control.event_target.len;
    if (is_postback && token->tag == TAG_IMG)
        buf_add(&reader->text, source_attribute(reader->source, token, ATTRIBUTE_ALT));
    if (!(token->traits & TRAIT_FORM) && token->kind != TOKEN_NOTHING &&
        !(is_postback && token->tag == TAG_A))
        return;
    str line = source_keep_line(reader->source, buf_str(&reader->text), CONTROL_TEXT_LIMIT);
    if (line.len)
        *reader->text_target = line;
    reader->text_target = NULL;
    reader->text.len = 0;
}

static bool hides_content(const struct token *tag)
{
    str style = token_value(tag, ATTRIBUTE_STYLE);
    bool is_off_screen =
        str_find(style, S("left:-")) != STR_NONE || str_find(style, S("left: -")) != STR_NONE;
    return !(tag->traits & (TRAIT_VOID | TRAIT_RAW | TRAIT_FORM)) &&
           (is_off_screen || token_is_invisible(tag) || token_has_word(tag, ATTRIBUTE_ARIA_HIDDEN, "true"));
}

static void track_hiding(struct form_reader *reader, const struct token *token)
{
    bool starts = token->kind == TOKEN_START_TAG;
    if (!reader->hider_depth && starts && token->attributes && hides_content(token)) {
        reader->hider = token->name;
        reader->hider_depth = 1;
    } else if (reader->hider_depth && str_eq_nocase(token->name, reader->hider)) {
        reader->hider_depth = starts ? reader->hider_depth + 1 : reader->hider_depth - 1;
    }
}

/* A heading whose end tag is missing ends at the next control. */
static void read_heading(struct form_reader *reader, const struct token *token)
{
    if (reader->is_in_heading && reader->heading.len < MAX_HEADING_LENGTH) {
        buf_add(&reader->heading, source_decode(reader->source, trimmed(token->text), IN_TEXT));
        buf_add_char(&reader->heading, ' ');
    }
    if (token->traits & TRAIT_FORM || tag_is_heading(token->tag))
        reader->is_in_heading = tag_is_heading(token->tag) && token->kind == TOKEN_START_TAG;
    if (reader->is_in_heading && tag_is_heading(token->tag)) {
        reader->heading.len = 0;
        reader->kept_heading = (str){0};
    }
}

static void read_caption(struct form_reader *reader, str text)
{
    if (text.len <= 1) /* such as the star of a required field */
        return;
    reader->caption = text.len <= MAX_CAPTION_LENGTH ? text : S("");
    struct control *last = reader->controls.count ? &VEC_LAST(&reader->controls)->control : NULL;
    if (last && last->kind == CONTROL_CHECKBOX && !last->caption.len)
        last->caption = keep_line(reader->source, text, MAX_CAPTION_LENGTH);
}

static bool is_full(const struct form_reader *reader)
{
    return reader->forms.count + reader->controls.count >= EXTRACT_CONTROL_LIMIT;
}

void forms_read(struct form_reader *reader, const struct token *token)
{
    if (token->tag == TAG_TITLE && !reader->title.len)
        reader->title = token->content;
    if (reader->is_in_form && !reader->is_in_heading && !reader->text_target && !reader->is_in_select)
        read_caption(reader, trimmed(token->text));
    read_heading(reader, token);
    if (reader->is_in_form)
        track_hiding(reader, token);
    if (reader->text_target)
        read_text(reader, token);
    if (!(token->traits & TRAIT_FORM) || is_full(reader))
        return;
    bool starts = token->kind == TOKEN_START_TAG;
    if (token->tag == TAG_TEMPLATE)
        reader->template_depth += starts ? 1 : -(reader->template_depth > 0);
    else if (reader->template_depth == 0)
        (starts ? read_start_tag : read_end_tag)(reader, token);
}

/* The first string in __doPostBack('target', '') or WebForm_PostBackOptions("target", ...); or empty. */
static str event_target_in(struct source *source, str attributes)
{
    size_t call = MIN(str_find(attributes, S("__doPostBack(")), str_find(attributes, S("PostBackOptions(")));
    if (call == STR_NONE)
        return S("");
    str script = source_keep(source, str_head(str_skip(attributes, call), MAX_CALL_LENGTH), IN_ATTRIBUTE);
    struct buf decoded = {0};
    url_percent_decode(&decoded, script); /* a javascript: address may be escaped, and a name has no '%' */
    script = utf8_is_valid(buf_str(&decoded)) ? arena_str(source->arena, buf_str(&decoded)) : script;
    buf_release(&decoded);
    str_next(&script, '(');
    if (str_take(&script, S("'")))
        return str_next(&script, '\'');
    return str_take(&script, S("\"")) ? str_next(&script, '"') : S("");
}

void forms_read_postback(struct form_reader *reader, const struct token *tag, str attributes)
{
    bool is_control = tag->tag == TAG_BUTTON || tag->tag == TAG_INPUT;
    if (!(is_control || (tag->tag == TAG_A && !reader->text_target)) || reader->template_depth ||
        is_full(reader))
        return;
    str target = event_target_in(reader->source, attributes);
    if (!target.len)
        return;
    if (!is_control) {
        struct control link = {.kind = CONTROL_OTHER,
                               .type = S("button"),
                               .name = target,
                               .label = control_label(reader->source, tag, CONTROL_OTHER),
                               .heading = current_heading(reader)};
        VEC_PUSH(&reader->controls, (struct found_control){link, reader->forms.count, S("")});
        reader->text_target = &VEC_LAST(&reader->controls)->control.label;
    }
    /* A submit button with a name tells the server by that. */
    struct control *control = &VEC_LAST(&reader->controls)->control;
    if (control->kind == CONTROL_OTHER || (control->kind == CONTROL_SUBMIT && !control->name.len))
        control->event_target = target;
}

static struct url action_of(struct source *source, str raw)
{
    struct url action;
    if (raw.len == 0)
        return *source->url;
    bool is_fetchable = source->url_bytes <= source_share(source, EXTRACT_URL_BYTES_LIMIT) &&
                        resolve_attribute(source, raw, &action, NULL) == URL_OK;
    return is_fetchable && afford_url(source, &action) ? action : (struct url){0};
}

static void index_by_id(struct document *document, struct map *forms_by_id)
{
    VEC_EACH (form, &document->forms) {
        struct map_slot *slot = map_put(forms_by_id, form->id);
        if (!slot->value)
            slot->value = form;
    }
}

static void note_loose_control(struct source *source, const struct control *control)
{
    struct document *document = source->document;
    document->has_loose_password |= control->kind == CONTROL_PASSWORD;
    if ((control->kind == CONTROL_SUBMIT || control->kind == CONTROL_OTHER) && !control->invisible)
        VEC_PUSH_IN(source->arena, &document->commands, control->label);
}

void forms_finish(struct form_reader *reader)
{
    struct source *source = reader->source;
    struct document *document = source->document;
    str title = keep_line(source, reader->forms.count ? reader->title : S(""), MAX_HEADING_LENGTH);
    VEC_EACH (start, &reader->forms) {
        start->form.page_title = title;
        start->form.action = action_of(source, start->action);
        VEC_PUSH_IN(source->arena, &document->forms, start->form);
    }
    struct map forms_by_id = {0};
    VEC_EACH (found, &reader->controls) {
        struct form *form = found->form_number ? &document->forms.items[found->form_number - 1] : NULL;
        if (found->form_id.len) {
            if (forms_by_id.count == 0)
                index_by_id(document, &forms_by_id);
            form = map_get(&forms_by_id, found->form_id);
        }
        if (form)
            VEC_PUSH_IN(source->arena, &form->controls, found->control);
        else
            note_loose_control(source, &found->control);
    }
    map_release(&forms_by_id);
    VEC_RELEASE(&reader->forms);
    VEC_RELEASE(&reader->controls);
    buf_release(&reader->text);
    buf_release(&reader->heading);
}
