#include "extract/html/written.h"

#include "extract/extract.h"
#include "extract/html/declared.h"
#include "extract/html/nested.h"
#include "extract/script/effects.h"
#include "extract/script/values.h"

/* Braces are the blanks of a template. */
static bool adapt(struct reference *reference, const struct link *inner)
{
    reference->syntax = inner->syntax == SYNTAX_ATTRIBUTE ? SYNTAX_WRITTEN : SYNTAX_NONE;
    if (inner->role == ROLE_PAGE && !inner->label.len) /* what it says may be in another string */
        reference->flags |= DOUBTFUL_LINK;
    return str_find_char(reference->address, '{') == STR_NONE;
}

/* What is embedded passes for harmless only because every visit requests it. A file does nothing anyway. */
static bool adapt_unsure(struct reference *reference, const struct link *inner)
{
    if (inner->role != ROLE_PAGE && !address_is_static_file(reference->address))
        reference->role = ROLE_MENTION;
    return adapt(reference, inner);
}

static bool may_be_markup(str text)
{
    return str_find_char(text, '<') != STR_NONE &&
           (str_find_nocase(text, S("href")) != STR_NONE || str_find_nocase(text, S("src")) != STR_NONE);
}

/* Where the arguments end, if document.write() starts at `index`; otherwise 0. */
static size_t writing_end(const struct outline *outline, size_t index)
{
    bool writes = outline_is(outline, index, "document") && !outline_is(outline, index - 1, ".") &&
                  outline_is_one_of(outline, index + 2, SCRIPT_WORD, "write writeln");
    return writes ? outline_partner(outline, index + 3) : 0;
}

static void add_playlist(struct references *references, const struct outline *outline, size_t index)
{
    str raw = outline_at(outline, index)->text, path = str_head(raw, str_find_char(raw, '?'));
    if (path.len <= strlen(".m3u8") || !str_ends(path, S(".m3u8")) || outline_is(outline, index - 1, "+") ||
        outline_is(outline, index + 1, "+"))
        return;
    str address = script_string_value(references->source, raw, IN_RAW_TEXT, false);
    references_add(references, (struct reference){.text = raw, .address = address, .role = ROLE_ASSET});
}

/* Moves `*next` on, through references that are in order up to `end`. */
static bool is_rewritten(const struct references *references, size_t *next, size_t end, str text)
{
    const struct link *links = references->list.items;
    size_t offset = text.ptr - references->source->body.ptr;
    while (*next < end && (links[*next].offset < offset || links[*next].syntax == SYNTAX_NONE))
        ++*next;
    return *next < end && links[*next].offset == offset;
}

/* document.write() serves only while the page loads, so a function with one is called then. */
void add_written_references(struct references *references, const struct outline *outline, size_t start)
{
    size_t known = references->list.count;
    references_sort(references, start);
    bool writes_to_page = script_writes_to_page(outline);
    for (size_t i = 0, end = 0; i < outline->tokens.count; i++) {
        const struct script_token *token = outline_at(outline, i);
        enum timing timing = outline->tokens.items[i].timing;
        if (token->kind == SCRIPT_WORD && i >= end)
            end = writing_end(outline, i);
        if (token->kind != SCRIPT_STRING || (timing == TIMING_DEFERRED && i >= end))
            continue;
        if (is_rewritten(references, &start, known, token->text)) /* so it may read otherwise in the copy */
            continue;
        if (!may_be_markup(token->text))
            add_playlist(references, outline, i);
        else if (writes_to_page)
            add_nested_references(references, compound_of_script_string(token->text), EXTRACT_LABELS,
                                  timing == TIMING_ALWAYS ? adapt : adapt_unsure);
    }
}
