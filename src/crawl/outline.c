#include "crawl/outline.h"

#include "crawl/signature.h"

enum {
    MAX_LEAD = 200, /* bytes */
    MAX_LEAD_OFFSET = 2000,
    MAX_REMAINDER = 600,     /* bytes of a collapsed text */
    MAX_REMAINDER_SHARE = 4, /* a quarter */
};

/* Without the address of a link, which the mirror rewrites. */
static str first_heading(str markdown)
{
    str rest = str_head(markdown, MAX_LEAD_OFFSET);
    for (str line; str_next_line(&rest, &line);)
        if (str_starts(line, S("#")))
            return str_head(line, str_find(line, S("](")));
    return S("");
}

struct outline outline_of(const struct page_text *text, int64_t now)
{
    str plain = str_trim(text->plain), heading = first_heading(text->markdown);
    if (!plain.len && !text->title.len)
        return (struct outline){0};
    struct outline outline = {.size = (uint32_t)MIN(plain.len, UINT32_MAX)};
    struct signature title = {0}, lead = {0};
    signature_add_words(&title, text->title, now);
    signature_add_words(&lead, str_head(heading.len ? heading : str_next(&plain, '\n'), MAX_LEAD), now);
    outline.lead = (uint32_t)hash_join(signature_hash(&title, 0), signature_hash(&lead, 0)) | 1;
    return outline;
}

bool outline_has_collapsed(struct outline copy, struct outline answer)
{
    return answer.size <= MIN(MAX_REMAINDER, copy.size / MAX_REMAINDER_SHARE) &&
           copy.size - answer.size >= MIN_COLLAPSE;
}

str outline_body(const struct page_text *text)
{
    str heading = first_heading(text->markdown), rest = str_trim(text->plain);
    str_next_word(&heading);
    heading = str_trim(heading);
    for (str after = rest, line; heading.len && str_next_line(&after, &line);)
        if (str_eq(str_trim(line), heading))
            return str_trim(after);
    str_next(&rest, '\n');
    return str_trim(rest);
}
