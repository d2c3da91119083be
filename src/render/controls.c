/* Which controls of a rendered page a reader would use. They are judged as links are. */
#include "extract/extract.h"
#include "keywords/forms.h"
#include "keywords/words.h"
#include "render/render_private.h"
#include "scope/actions.h"
#include "scope/actions/label.h"

enum {
    MAX_PAGER_WORDS = 4
};

/* What a control does. controls.js knows these letters. */
enum control_use {
    USE_ACTION = 'a',
    USE_ERASES = 'e', /* an action that no record can lie behind, as one may behind "Edit" */
    USE_NEXT = 'n',
    USE_ARROW = '>', /* it leads on, though perhaps to the end */
    USE_MORE = 'm',
    USE_READS = 'r',
    USE_ICON = 'i', /* it reads, by its caption alone */
    USE_BACK = 'b',
    USE_DOUBTFUL = 'd', /* as a button it is a command, and as a row or a tab it is a name */
    USE_VERB = 'v',     /* "Archive": a name only as a tab or in a table */
    USE_COMPOUND = 'c', /* "Show and mark read": a name only as a row */
    USE_UNKNOWN = '?',
};

static bool says(const struct link *link, const struct label *label, enum form_words list)
{
    if (label->words.count <= MAX_PAGER_WORDS && text_mentions(link->label, list))
        return true;
    for (const struct cue *cue = link->cues; cue; cue = cue->next)
        if ((cue->kind == CUE_CAPTION || !label->has_text) && text_mentions(cue->text, list))
            return true;
    return false;
}

static bool points_right(const struct link *link, const struct label *label)
{
    for (const struct cue *cue = link->cues; cue && !label->has_text; cue = cue->next)
        if (cue->kind == CUE_ICON && str_find_nocase(cue->text, S("-right")) != STR_NONE)
            return true;
    return str_is_one_of(link->label, "> › → ❯ ▶ » >>");
}

static enum control_use use_as_order(const struct label *label)
{
    return label->order && !label->words.unknown && !label->words.has_number ? USE_VERB : USE_DOUBTFUL;
}

static bool is_joint(str gap, str word)
{
    for (size_t i = 0; i < gap.len; i++)
        if (ascii_is_among(gap.ptr[i], "&+,;/("))
            return true;
    return text_mentions(word, WORDS_CONJUNCTION);
}

/* Whether a word may give an order. Right after a verb that reads, "archive" is what is read. */
static bool may_order(str word, bool may_be_object)
{
    struct phrase phrase = phrase_of(word);
    if (phrase.all & KEYWORD_OBJECT || (may_be_object && phrase.all & KEYWORD_HOMONYM))
        return false;
    return phrase.all & (KEYWORD_ANY_VERB | KEYWORD_LOGOUT);
}

/* Whether it may do something besides reading. A second clause must itself be known to read. */
static bool says_more_than_reading(str text)
{
    const keyword_flags harmless = KEYWORD_READING | KEYWORD_ONWARD | KEYWORD_PART;
    bool starts_clause = false, follows_reading = false;
    for (str rest = text, word, last = {0}; (word = word_next(&rest)).len; last = word) {
        keyword_flags flags = keyword_flags_of(word);
        starts_clause |= last.len && is_joint(str_between(last.ptr + last.len, word.ptr), word);
        if (!text_has_letters(word) || text_mentions(word, WORDS_CONJUNCTION) || flags & KEYWORD_FILLER)
            continue;
        if (starts_clause ? !(flags & harmless) : may_order(word, follows_reading))
            return true;
        if (!(flags & KEYWORD_POINTER))
            follows_reading = flags & (KEYWORD_READING | KEYWORD_ONWARD);
        starts_clause = false;
    }
    return false;
}

static bool is_compound(const struct link *link)
{
    for (const struct cue *cue = link->cues; cue; cue = cue->next)
        if (cue->kind == CUE_CAPTION && says_more_than_reading(cue->text))
            return true;
    return says_more_than_reading(link->label);
}

static enum control_use use_by_words(const struct link *link)
{
    struct label label = label_of(link);
    if (label.order && label.words.count > 1 && is_plain_verb(label.words.first)) /* "Save and next" */
        return use_as_order(&label);
    if (says(link, &label, WORDS_NEXT_PAGE))
        return USE_NEXT;
    if (label.has_text && says(link, &label, WORDS_MORE))
        return USE_MORE;
    if (points_right(link, &label))
        return USE_ARROW;
    if (text_mentions(link->label, WORDS_MAKES_FILE))
        return USE_DOUBTFUL;
    if (phrase_reads(label.words))
        return label.has_text ? USE_READS : USE_ICON;
    /* "Expand row" shows a record, and "More" opens its commands. */
    if (says(link, &label, WORDS_MORE) && !(label.words.all & KEYWORD_ONWARD) && !label.order)
        return USE_ICON;
    str rest = link->label, first_word = word_next(&rest); /* not "Send back" */
    if (says(link, &label, WORDS_BACK) && (!label.has_text || text_mentions(first_word, WORDS_BACK)) &&
        !label.order)
        return USE_BACK;
    return label.order || label.words.first & KEYWORD_ANY_VERB ? use_as_order(&label) : USE_UNKNOWN;
}

static bool erases(const struct link *link)
{
    struct label label = label_of(link);
    return label.erases || label.icon & KEYWORD_ERASING;
}

static enum control_use use_of(struct page_links *page, size_t index)
{
    if (actions_judge_link(page, index) == PURPOSE_ACTION)
        return erases(&page->links[index]) ? USE_ERASES : USE_ACTION;
    enum control_use use = use_by_words(&page->links[index]);
    if (use == USE_DOUBTFUL || use == USE_VERB || use == USE_UNKNOWN || !is_compound(&page->links[index]))
        return use;
    return use == USE_ICON || use == USE_BACK ? USE_DOUBTFUL : USE_COMPOUND;
}

void controls_judge(struct rendering *rendering, str outline, struct buf *verdicts)
{
    struct arena arena = {0};
    struct document document;
    struct extract_input input = {.url = &rendering->url,
                                  .content_type = S("text/html; charset=utf-8"),
                                  .body = str_head(outline, EXTRACT_SIZE_LIMIT),
                                  .wants = EXTRACT_LABELS};
    extract(&arena, &input, &document);
    struct page_links page = {.arena = &arena,
                              .url = &rendering->url,
                              .links = document.links.items,
                              .count = document.links.count};
    for (size_t i = 0; i < page.count; i++)
        buf_add_char(verdicts, (char)use_of(&page, i));
    arena_release(&arena);
}
