#include "extract/text/shapes.h"

#include "extract/scan.h"
#include "extract/text/escape.h"

enum {
    MIN_FENCE = 3
};

str draft_content(struct draft draft)
{
    str content = str_skip(buf_str(draft.markdown), draft.start);
    while (str_take(&content, S("\n")))
        continue;
    return content;
}

str draft_take(struct draft draft)
{
    str content = draft_content(draft);
    draft.scratch->len = 0;
    buf_add(draft.scratch, content);
    draft.markdown->len -= content.len;
    return buf_str(draft.scratch);
}

void shape_heading(struct draft draft, unsigned level)
{
    str content = draft_take(draft);
    if (content.len == 0)
        return;
    buf_add(draft.markdown, str_skip(S("###### "), 6 - level));
    buf_add(draft.markdown, content);
    if (str_ends(content, S(" #")))
        insert_repeated(draft.markdown, draft.markdown->len - 1, '\\', 1);
}

void shape_term(struct draft draft)
{
    str content = draft_take(draft);
    if (content.len == 0)
        return;
    buf_add(draft.markdown, S("**"));
    buf_add(draft.markdown, content);
    buf_add(draft.markdown, S("**"));
}

static void add_lines(struct buf *out, str lines, str first_prefix, str prefix)
{
    buf_add(out, first_prefix);
    buf_add(out, str_next(&lines, '\n'));
    while (lines.len) {
        str line = str_next(&lines, '\n');
        buf_add_char(out, '\n');
        buf_add(out, line.len ? prefix : trimmed(prefix));
        buf_add(out, line);
    }
}

void shape_quote(struct draft draft)
{
    str content = draft_content(draft);
    /* Around code alone, a quote is only there to indent it. */
    if (content.len && !(str_starts(content, S("```")) && str_ends(content, S("```"))))
        add_lines(draft.markdown, draft_take(draft), S("> "), S("> "));
}

void shape_item(struct draft draft, str marker, bool is_tight)
{
    str content = draft_take(draft);
    if (content.len == 0)
        return;
    if (is_tight && draft.markdown->len > draft.start + 1)
        draft.markdown->len = draft.start + 1;
    add_lines(draft.markdown, content, marker, str_head(S("            "), marker.len));
}

static str without_blank_lines(str code)
{
    str core = trimmed(code);
    size_t line_start = str_find_last(str_between(code.ptr, core.ptr), '\n') + 1;
    return core.len ? str_between(code.ptr + line_start, end_of(core)) : core;
}

void shape_code(struct draft draft, str language)
{
    struct buf *out = draft.markdown;
    str code = without_blank_lines(draft_take(draft));
    out->len = draft.start;
    if (code.len == 0)
        return;
    size_t fence = MAX(longest_backtick_run(code) + 1, MIN_FENCE);
    buf_add(out, out->len ? S("\n\n") : S(""));
    insert_repeated(out, out->len, '`', fence);
    buf_add(out, language);
    buf_add_char(out, '\n');
    buf_add(out, code);
    buf_add_char(out, '\n');
    insert_repeated(out, out->len, '`', fence);
}
