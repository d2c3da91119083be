#include "extract/html/shell.h"

#include "keywords/forms.h"

enum {
    MAX_PLACEHOLDER_LENGTH = 60,
    MAX_REDIRECT_LENGTH = 400,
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
    return tag->tag == TAG_FORM || tag->tag == TAG_FRAME || tag->tag == TAG_IFRAME;
}

void shell_read(struct shell_reader *reader, const struct token *token, bool is_script)
{
    bool is_start = token->kind == TOKEN_START_TAG;
    str text = str_trim(token->text);
    if (!reader->is_in_noscript)
        reader->has_content |= (text.len && !is_placeholder(text)) || (is_start && leads_on(token));
    if (token->tag == TAG_NOSCRIPT)
        reader->is_in_noscript = is_start;
    reader->has_program |= is_script && !merely_redirects(token);
}
