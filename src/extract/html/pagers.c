#include "extract/html/pagers.h"

#include "extract/html/tag_links.h"
#include "keywords/forms.h"
#include "keywords/parameters.h"
#include "keywords/phrase.h"
#include "keywords/words.h"

enum {
    MAX_LABEL_TOKENS = 3,
    MAX_LABEL_LENGTH = 40,
};

static bool says_next(str label)
{
    return text_mentions(label, WORDS_NEXT_PAGE) || str_is_one_of(label, "more > >> › » →");
}

/* "Page 2 of 9" */
static bool has_word(str text, const char *wanted)
{
    for (str word; (word = word_next(&text)).len;)
        if (str_eq(word, str_of(wanted)))
            return true;
    return false;
}

static void note_pager(struct document *document, bool posts)
{
    document->has_scripted_pager = true;
    document->pager_posts |= posts;
}

static void judge_label(struct pager_reader *pager, struct source *source, str raw)
{
    str text = raw.len <= MAX_LABEL_LENGTH ? trimmed(source_decode(source, raw, IN_TEXT)) : S("");
    if (str_eq(text, S("2")) || (pager->is_in_page_menu && has_word(text, "2")) ||
        (pager->accepts_next && says_next(text)) || (pager->accepts_more && text_mentions(text, WORDS_MORE)))
        note_pager(source->document, pager->posts || pager->is_in_page_menu);
}

static bool mentions(str text, const char *word)
{
    return str_find_nocase(text, str_of(word)) != STR_NONE;
}

static bool names_page_number(const struct token *field)
{
    return phrase_of(token_value(field, ATTRIBUTE_NAME)).last & KEYWORD_PAGING;
}

/* A number past the first is a page, an offset or a step, unless it is a plain id. from_id is none. */
static bool may_hold_position(const struct token *field)
{
    if (names_page_number(field))
        return true;
    str name = token_value(field, ATTRIBUTE_NAME);
    uint64_t number = 0;
    bool is_past_first = str_to_u64(token_value(field, ATTRIBUTE_VALUE), &number) && number > 1;
    return is_past_first && (!parameter_names_id(name) || phrase_of(name).all & KEYWORD_PAGING);
}

static void read_form_part(struct pager_reader *pager, const struct token *tag)
{
    if (tag->tag == TAG_FORM)
        *pager = (struct pager_reader){.is_in_post_form = token_has_word(tag, ATTRIBUTE_METHOD, "post")};
    else if (tag->tag == TAG_INPUT && token_has_word(tag, ATTRIBUTE_TYPE, "hidden"))
        pager->has_page_field = pager->has_page_field || (pager->is_in_post_form && may_hold_position(tag));
    else if (tag->tag == TAG_TEXTAREA || (tag->tag == TAG_INPUT && !tag_is_submit_button(tag)))
        pager->asks_for_input = true;
}

/* The script hands a form, or the name of a field, to a framework that posts it. */
static bool script_posts(str script)
{
    return mentions(script, "postback") || mentions(script, "submit") || mentions(script, "jsfcljs") ||
           mentions(script, "faces.");
}

/* What a script of the site that is not at hand goes by: data-page="2", class="load-more". */
static bool is_marked_as_pager(const struct token *tag, str attributes)
{
    str classes = token_value(tag, ATTRIBUTE_CLASS);
    return (tag->attributes & HAS(OTHER) && str_find(attributes, S("data-page")) != STR_NONE) ||
           (mentions(classes, "load") && mentions(classes, "more"));
}

void pager_read_control(struct pager_reader *pager, struct source *source, const struct token *tag,
                        str attributes)
{
    read_form_part(pager, tag);
    str script = tag_click_script(tag, attributes);
    bool submits = pager->is_in_post_form && tag_is_submit_button(tag),
         posts = submits || script_posts(script) || tag->attributes & HAS(HX_POST);
    bool is_marked = !script.len && is_marked_as_pager(tag, attributes);
    if (tag->tag == TAG_FORM || tag->attributes & HAS(DISABLED) ||
        !(posts || is_marked || mentions(script, "pag")))
        return;
    /* A wizard's form has a "Next" too. */
    pager->accepts_more = is_marked || tag->attributes & HAS(HX_POST);
    pager->accepts_next = is_marked || mentions(script, "pag") ||
                          mentions(token_value(tag, ATTRIBUTE_NAME), "pag") ||
                          mentions(token_value(tag, ATTRIBUTE_ALT), "page") || (posts && tag->tag == TAG_A) ||
                          (submits && pager->has_page_field && !pager->asks_for_input);
    if (mentions(script, "Page$Next")) /* what a Web Forms grid sends, whatever its label */
        note_pager(source->document, true);
    pager->posts = posts;
    pager->tokens_left = tag->tag == TAG_INPUT ? 0 : MAX_LABEL_TOKENS;
    if (tag->tag == TAG_INPUT)
        judge_label(pager, source, token_value(tag, ATTRIBUTE_VALUE));
    judge_label(pager, source, token_value(tag, ATTRIBUTE_TITLE));
    judge_label(pager, source, token_value(tag, ATTRIBUTE_ALT));
}

void pager_read_select(struct pager_reader *pager, const struct token *tag, str attributes)
{
    pager->is_in_page_menu = tag->kind == TOKEN_START_TAG &&
                             (pager->is_in_post_form || script_posts(attributes)) &&
                             (names_page_number(tag) || mentions(attributes, "pag"));
}

void pager_read_option(struct pager_reader *pager)
{
    pager->accepts_next = pager->accepts_more = false;
    pager->tokens_left = pager->is_in_page_menu ? 1 : 0;
}

void pager_read_label(struct pager_reader *pager, struct source *source, const struct token *token)
{
    str text = trimmed(token->text);
    pager->tokens_left = text.len || token->kind == TOKEN_END_TAG ? 0 : pager->tokens_left - 1;
    judge_label(pager, source, text.len ? text : token_value(token, ATTRIBUTE_ALT));
}
