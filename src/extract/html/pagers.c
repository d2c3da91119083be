#include "extract/html/pagers.h"

#include "extract/html/tag_links.h"

enum {
    MAX_LABEL_TOKENS = 3,
    MAX_LABEL_LENGTH = 40,
};

#define ONWARD_WORDS \
    "next older more weiter nächste suivant suivante siguiente successiva volgende próxima > >> › » →"

static void judge_label(struct pager_reader *pager, struct source *source, str raw)
{
    str text = raw.len <= MAX_LABEL_LENGTH ? trimmed(source_decode(source, raw, IN_TEXT)) : S("");
    if (str_eq(text, S("2")) || (pager->accepts_next && str_is_one_of(str_next_word(&text), ONWARD_WORDS)))
        source->document->has_scripted_pager = true;
}

static bool mentions(str text, const char *word)
{
    return str_find_nocase(text, str_of(word)) != STR_NONE;
}

void pager_read_control(struct pager_reader *pager, struct source *source, const struct token *tag,
                        str attributes)
{
    if (tag->tag == TAG_FORM)
        pager->is_in_post_form = token_has_word(tag, ATTRIBUTE_METHOD, "post");
    str script = tag_click_script(tag, attributes);
    bool posts = (pager->is_in_post_form && tag_is_submit_button(tag)) || mentions(script, "postback") ||
                 mentions(script, "submit");
    /* A wizard's form has a "Next" too. */
    pager->accepts_next = mentions(script, "pag") || mentions(token_value(tag, ATTRIBUTE_NAME), "pag") ||
                          (posts && tag->tag == TAG_A);
    if (tag->tag == TAG_FORM || tag->attributes & HAS(DISABLED) || !(posts || mentions(script, "pag")))
        return;
    pager->tokens_left = tag->tag == TAG_INPUT ? 0 : MAX_LABEL_TOKENS;
    judge_label(pager, source, token_value(tag, tag->tag == TAG_INPUT ? ATTRIBUTE_VALUE : ATTRIBUTE_TITLE));
}

void pager_read_label(struct pager_reader *pager, struct source *source, const struct token *token)
{
    str text = trimmed(token->text);
    pager->tokens_left = text.len || token->kind == TOKEN_END_TAG ? 0 : pager->tokens_left - 1;
    judge_label(pager, source, text.len ? text : token_value(token, ATTRIBUTE_ALT));
}
