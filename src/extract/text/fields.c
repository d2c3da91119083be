#include "extract/text/fields.h"

#include "keywords/secrets.h"

static bool names_secret(str name)
{
    return name.len && (name_is_password(name) || name_is_form_token(name) || name_is_key(name) ||
                        name_is_session_id(name));
}

/* A password may stand in a text field, which a style or a button hides and shows. */
static bool holds_secret(const struct token *tag)
{
    return names_secret(token_value(tag, ATTRIBUTE_NAME)) || names_secret(token_value(tag, ATTRIBUTE_ID)) ||
           token_has_word(tag, ATTRIBUTE_AUTOCOMPLETE,
                          "current-password new-password one-time-code cc-number cc-csc");
}

static void write_lines(struct fields *fields, str text)
{
    writer_gap(fields->writer, GAP_SPACE);
    for (str line; str_next_line(&text, &line);) {
        writer_text(fields->writer, line, end_of(line));
        writer_gap(fields->writer, text.len ? GAP_LINE : GAP_SPACE);
    }
}

/* `raw` must lie in the body. */
static void write_value(struct fields *fields, str raw, enum text_context context)
{
    write_lines(fields, source_limit_text(fields->source, source_decode(fields->source, raw, context)));
}

static void write_input(struct fields *fields, const struct token *tag)
{
    if (token_has_word(tag, ATTRIBUTE_TYPE, "checkbox radio"))
        write_lines(fields, tag->attributes & HAS(CHECKED) ? S("[x]") : S(""));
    else if (!token_has_word(tag, ATTRIBUTE_TYPE, "password hidden submit button reset image file search"))
        write_value(fields, token_value(tag, ATTRIBUTE_VALUE), IN_ATTRIBUTE);
}

void fields_start(struct fields *fields, const struct token *tag)
{
    bool is_shown = !holds_secret(tag);
    fields->shows_options = is_shown && tag->tag == TAG_SELECT;
    if (is_shown && tag->tag == TAG_INPUT)
        write_input(fields, tag);
    else if (is_shown && tag->tag == TAG_TEXTAREA)
        write_value(fields, tag->content, IN_TEXT);
}

void fields_write_option(struct fields *fields, const struct token *tag, str ahead)
{
    if (fields->shows_options && tag->attributes & HAS(SELECTED))
        write_value(fields, trimmed(str_next(&ahead, '<')), IN_TEXT);
}
