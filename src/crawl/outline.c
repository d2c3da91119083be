#include "crawl/outline.h"

#include "crawl/signature.h"

enum {
    MAX_LEAD = 200, /* bytes */
    MAX_LEAD_OFFSET = 2000,
    MIN_COLLAPSE = 200,      /* bytes of text that a page must have lost */
    MAX_REMAINDER = 600,     /* bytes of a collapsed text */
    MAX_REMAINDER_SHARE = 4, /* a quarter */
    VALUE_BITS = 0xFFFF,     /* of a lead; its other bits depend on its words alone */
};

/* Without its marks, and without the address of a link, which the mirror rewrites. */
static str first_heading(str markdown)
{
    str rest = str_head(markdown, MAX_LEAD_OFFSET);
    for (str line; str_next_line(&rest, &line);) {
        if (!str_starts(line, S("#")))
            continue;
        str_next_word(&line);
        line = str_trim(str_head(line, str_find(line, S("]("))));
        return str_starts(line, S("[")) ? str_skip(line, 1) : line;
    }
    return S("");
}

static str lead_line(const struct page_text *text)
{
    str heading = first_heading(text->markdown), plain = str_trim(text->plain);
    return heading.len ? heading : str_trim(str_next(&plain, '\n'));
}

struct outline outline_of(const struct page_text *text, int64_t now)
{
    str plain = str_trim(text->plain);
    if (!plain.len && !text->title.len)
        return (struct outline){0};
    struct outline outline = {.size = (uint32_t)MIN(plain.len, UINT32_MAX)};
    struct signature title = {0}, lead = {0};
    signature_add_words(&title, text->title, now);
    signature_add_words(&lead, str_head(lead_line(text), MAX_LEAD), now);
    uint32_t words = (uint32_t)hash_join(title.shape, lead.shape);
    uint32_t values = (uint32_t)hash_join(signature_hash(&title, 0), signature_hash(&lead, 0));
    outline.lead = (words & ~(uint32_t)VALUE_BITS) | (values & VALUE_BITS) | 1;
    return outline;
}

bool outline_keeps_lead(struct outline copy, struct outline answer)
{
    return copy.lead && answer.lead && (copy.lead ^ answer.lead) <= VALUE_BITS;
}

bool outline_has_collapsed(struct outline copy, struct outline answer)
{
    return answer.size <= MIN(MAX_REMAINDER, copy.size / MAX_REMAINDER_SHARE) &&
           copy.size - answer.size >= MIN_COLLAPSE;
}

bool outline_is_titled(const struct page_text *text)
{
    str lead = lead_line(text);
    return lead.len && str_find_nocase(text->title, lead) != STR_NONE;
}

str outline_body(const struct page_text *text)
{
    str lead = lead_line(text), rest = str_trim(text->plain);
    for (str after = rest, line; str_next_line(&after, &line);)
        if (str_eq(str_trim(line), lead))
            return str_trim(after);
    str_next(&rest, '\n');
    return str_trim(rest);
}
