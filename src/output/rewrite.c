#include "output/rewrite.h"

#include <inttypes.h>

#include "base/hash.h"
#include "output/notice.h"

enum {
    IN_HTML_TWICE = 1 << SYNTAX_SRCDOC | 1 << SYNTAX_SRCDOC_REFRESH,
    IN_HTML = 1 << SYNTAX_ATTRIBUTE | 1 << SYNTAX_HEADER | 1 << SYNTAX_WRITTEN | IN_HTML_TWICE,
    IN_CSS = 1 << SYNTAX_CSS | 1 << SYNTAX_CSS_ATTRIBUTE | 1 << SYNTAX_SRCDOC_CSS,
    DRAIN_SIZE = 1 << 20,
    RECENT_FILES = 128,
    MAX_REFERENCES_SIZE = 64 << 10,
};

/* For each byte, a bit for each syntax in which it must be escaped. */
static const uint16_t escaped_in[256] = {
    ['&'] = IN_HTML | 1 << SYNTAX_CSS_ATTRIBUTE | 1 << SYNTAX_SRCDOC_CSS,
    ['"'] = IN_HTML | IN_CSS,
    ['\''] = IN_HTML | IN_CSS,
    ['<'] = IN_HTML | IN_CSS,
    ['>'] = IN_HTML | IN_CSS,
    [' '] = IN_HTML | IN_CSS,
    ['('] = IN_CSS,
    [')'] = IN_CSS,
    ['\\'] = IN_CSS,
};

/* On real pages, every second link repeats an earlier one. */
struct recent_reference {
    const struct link_target *target;
    uint32_t offset, length; /* in `references` */
};

struct editor {
    const struct rewriting *rewriting;
    struct buf *out;
    size_t copied; /* of the content */
    size_t next_base, base_count;
    bool owes_head;
    struct recent_reference recent[RECENT_FILES]; /* by URL */
    struct buf references;
};

static void add_escaped(struct buf *out, str text, const struct link *link)
{
    enum link_syntax syntax = link->syntax;
    const char *ampersand = 1 << syntax & IN_HTML_TWICE ? "&amp;" : "&";
    bool is_refresh = link->flags & LINK_OPENS_PAGE || syntax == SYNTAX_SRCDOC_REFRESH;
    size_t copied = 0;
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = (unsigned char)text.ptr[i];
        if (!(escaped_in[byte] & 1 << syntax))
            continue;
        buf_add(out, str_between(text.ptr + copied, text.ptr + i));
        copied = i + 1;
        if (byte == '&' && syntax != SYNTAX_SRCDOC_CSS)
            buf_printf(out, "%samp;", ampersand);
        else if (byte == '\'' && is_refresh) /* which has quotes of its own, and no escape for them */
            buf_add(out, S("%27"));
        else if (1 << syntax & IN_HTML)
            buf_printf(out, "%s#%u;", ampersand, byte);
        else /* six digits need no space after them, which would end an unquoted attribute */
            buf_printf(out, "\\%06x", byte);
    }
    buf_add(out, str_skip(text, copied));
}

/* These escapes mean the same in any kind of string, in a script, a handler, a javascript: URL or JSON. */
static void add_to_script(struct buf *out, str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (ascii_is_among(text.ptr[i], "\"'`$\\<>&% "))
            buf_printf(out, "\\u%04x", text.ptr[i]);
        else
            buf_add_char(out, text.ptr[i]);
    }
}

/* Copies the content up to the stretch, and leaves the stretch out. False if it overlaps an earlier one. */
static bool cut(struct editor *editor, size_t offset, size_t length)
{
    str content = editor->rewriting->content;
    if (offset < editor->copied || offset + length > content.len)
        return false;
    for (str rest = str_skip(str_head(content, offset), editor->copied); rest.len;
         rest = str_skip(rest, DRAIN_SIZE)) {
        buf_add(editor->out, str_head(rest, DRAIN_SIZE));
        if (editor->out->len >= DRAIN_SIZE && editor->rewriting->drain)
            editor->rewriting->drain(editor->rewriting->context, editor->out);
    }
    editor->copied = offset + length;
    return true;
}

static void add_to_head(struct editor *editor)
{
    const struct rewriting *rewriting = editor->rewriting;
    editor->owes_head = false;
    cut(editor, rewriting->document->charset_offset, 0);
    if (rewriting->declares_charset)
        buf_printf(editor->out, "<meta charset=\"%s\">", rewriting->document->charset);
    if (rewriting->blocks_scripts)
        buf_add(editor->out,
                S("<meta http-equiv=\"Content-Security-Policy\" content=\"script-src 'none'\">"));
}

/* Makes the changes other than links that come at or before `offset`. */
static void edit_up_to(struct editor *editor, size_t offset)
{
    const struct document *document = editor->rewriting->document;
    for (; editor->next_base < editor->base_count; editor->next_base++) {
        struct span base = document->base_attributes.items[editor->next_base];
        if (base.offset > offset)
            break;
        if (editor->owes_head && document->charset_offset <= base.offset)
            add_to_head(editor);
        cut(editor, base.offset, base.length);
    }
    if (editor->owes_head && document->charset_offset <= offset)
        add_to_head(editor);
}

static str reference_to_file(struct editor *editor, const struct link_target *target)
{
    struct buf *references = &editor->references;
    if (references->len > MAX_REFERENCES_SIZE) {
        references->len = 0;
        memset(editor->recent, 0, sizeof editor->recent);
    }
    struct recent_reference *recent = &editor->recent[hash64(target->url->href, 0) % RECENT_FILES];
    if (!recent->target || recent->target->suffix != target->suffix ||
        !str_eq(recent->target->url->href, target->url->href)) {
        size_t start = references->len;
        link_base_refer(editor->rewriting->base, target->url, target->suffix, references);
        *recent = (struct recent_reference){target, (uint32_t)start, (uint32_t)(references->len - start)};
    }
    return str_head(str_skip(buf_str(references), recent->offset), recent->length);
}

static void add_address(struct editor *editor, struct buf *out, const struct link *link,
                        const struct link_target *target)
{
    if (target->is_local)
        buf_add(out, reference_to_file(editor, target));
    else if (target->notice)
        link_base_refer_to_top(editor->rewriting->base, notice_file_name(target->notice), out);
    else
        add_escaped(out, target->url->href, link);
    add_escaped(out, link->fragment, link);
}

static void replace_link(struct editor *editor, const struct link *link, const struct link_target *target)
{
    const struct rewriting *rewriting = editor->rewriting;
    edit_up_to(editor, link->offset);
    if (!target->url || link->syntax == SYNTAX_NONE || !cut(editor, link->offset, link->length))
        return;
    if (link->syntax == SYNTAX_SCRIPT || link->syntax == SYNTAX_MODULE || link->syntax == SYNTAX_WRITTEN) {
        struct buf address = {0};
        add_address(editor, &address, link, target);
        bool is_relative = target->is_local || target->notice;
        if (link->syntax == SYNTAX_MODULE && is_relative && !str_starts(buf_str(&address), S("../")))
            buf_add(editor->out, S("./"));
        add_to_script(editor->out, buf_str(&address));
        buf_release(&address);
    } else if (link->syntax == SYNTAX_HEADER) {
        if (link->flags & LINK_OPENS_PAGE)
            buf_printf(editor->out, "<meta http-equiv=\"refresh\" content=\"%" PRIu64 "; url=",
                       rewriting->document->refresh_delay);
        else
            buf_printf(editor->out, "<link rel=\"%s\" href=\"",
                       link->flags & LINK_STYLE_SHEET ? "stylesheet" : "next");
        add_address(editor, editor->out, link, target);
        buf_add(editor->out, S("\"/>"));
    } else {
        add_address(editor, editor->out, link, target);
    }
}

void rewrite(const struct rewriting *rewriting, struct buf *out)
{
    const struct document *document = rewriting->document;
    struct editor editor = {
        .rewriting = rewriting,
        .out = out,
        .base_count = rewriting->drops_base ? document->base_attributes.count : 0,
        .owes_head = rewriting->declares_charset || rewriting->blocks_scripts,
    };
    buf_reserve(out, MIN(rewriting->content.len + 16 * document->links.count + 128, DRAIN_SIZE));
    for (size_t i = 0; rewriting->targets && i < document->links.count; i++)
        replace_link(&editor, &document->links.items[i], &rewriting->targets[i]);
    edit_up_to(&editor, SIZE_MAX);
    cut(&editor, rewriting->content.len, 0);
    buf_release(&editor.references);
}
