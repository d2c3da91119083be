#include "extract/inlining.h"

#include "base/codec.h"
#include "extract/scan.h"
#include "extract/sprite.h"

#define SYMBOLS_MARK "<!--hallpass-symbols-->"
#define USE_MARK " href=\"#hallpass-"
#define MASK_MARK "/*hallpass*/"
#define OLD_MASK_START "/*hallpass:"
#define OLD_MASK_END ":hallpass*/"

enum {
    MAX_MASK_SIZE = 256 << 10,
    MAX_GROWTH = 8 << 20, /* of one file */
    MAX_LOOK_BACK = 2048,
};

struct inliner {
    struct buf *out;
    str content;
    size_t copied;
    struct sprites sprites;
};

static void copy_up_to(struct inliner *inliner, size_t offset)
{
    buf_add(inliner->out, str_skip(str_head(inliner->content, offset), inliner->copied));
    inliner->copied = offset;
}

/* The offset of the last `text` before the link that has not been copied yet, or STR_NONE. */
static size_t find_before(const struct inliner *inliner, const struct link *link, str text)
{
    for (size_t at = link->offset; at > inliner->copied && link->offset - at < MAX_LOOK_BACK;)
        if (str_starts_nocase(str_skip(inliner->content, --at), text))
            return at;
    return STR_NONE;
}

/* Of two attributes of one name the first counts, and href wins over xlink:href. */
static void inline_symbol(struct inliner *inliner, const struct link *link, str sprite)
{
    size_t tag = find_before(inliner, link, S("<use"));
    str id = str_skip(link->fragment, 1);
    size_t number = tag == STR_NONE ? 0 : sprites_take(&inliner->sprites, sprite, id);
    if (!number)
        return;
    copy_up_to(inliner, tag + strlen("<use"));
    buf_printf(inliner->out, USE_MARK "%zu-%.*s\"", number, STR_ARG(id));
}

/* The link stays, in a comment. Returns where that is to end; 0 if nothing was inlined. */
static size_t inline_mask(struct inliner *inliner, const struct link *link, struct inlined_file file)
{
    size_t start = find_before(inliner, link, S("url(")), end = link->offset + link->length;
    size_t closer = str_find_char(str_head(str_skip(inliner->content, end), strlen("&quot; )")), ')');
    str subtype = file.type;
    if (start == STR_NONE || closer == STR_NONE || file.content.len > MAX_MASK_SIZE ||
        !str_take(&subtype, S("image/")) || !str_is_one_of(subtype, "svg+xml png gif jpeg webp avif") ||
        str_find_char(str_between(inliner->content.ptr + start, inliner->content.ptr + end), '*') != STR_NONE)
        return 0;
    copy_up_to(inliner, start);
    buf_printf(inliner->out, MASK_MARK "url(data:%.*s;base64,", STR_ARG(file.type));
    base64_encode(inliner->out, file.content);
    if (is_plain_id(str_skip(link->fragment, 1)))
        buf_add(inliner->out, link->fragment);
    buf_add(inliner->out, S(")" OLD_MASK_START));
    return end + closer + 1;
}

void inlining_apply(struct buf *out, str content, struct document *document, inlined_file_reader *read,
                    void *context)
{
    struct inliner inliner = {.out = out, .content = content};
    for (size_t i = 0; i < document->links.count; i++) {
        struct link *link = &document->links.items[i];
        bool has_room = out->len - inliner.copied + inliner.sprites.markup.len < MAX_GROWTH;
        struct inlined_file file =
            link->flags & LINK_NEEDS_ORIGIN && has_room ? read(context, i) : (struct inlined_file){0};
        size_t comment_end = 0;
        if (file.content.len && link->syntax == SYNTAX_ATTRIBUTE)
            inline_symbol(&inliner, link, file.content);
        else if (file.content.len)
            comment_end = inline_mask(&inliner, link, file);
        link->offset += (uint32_t)(out->len - inliner.copied);
        if (comment_end) {
            copy_up_to(&inliner, comment_end);
            buf_add(out, S(OLD_MASK_END));
        }
    }
    copy_up_to(&inliner, content.len);
    if (inliner.sprites.markup.len)
        buf_printf(
            out,
            SYMBOLS_MARK
            "<svg aria-hidden=\"true\" style=\"position:absolute;width:0;height:0\"><defs>%s</defs></svg>",
            buf_cstr(&inliner.sprites.markup));
    sprites_release(&inliner.sprites);
}

/* Appends `text` without the stretches from each `start` to the next `end`. */
static void add_without(struct buf *out, str text, str start, str end)
{
    for (size_t at; (at = str_find(text, start)) != STR_NONE; str_take(&text, end)) {
        buf_add(out, str_head(text, at));
        text = str_skip(text, at + start.len);
        text = str_skip(text, end.len ? str_find(text, end) : 0);
    }
    buf_add(out, text);
}

void inlining_undo(struct buf *out, str content)
{
    struct buf without_uses = {0}, without_masks = {0};
    add_without(&without_uses, str_head(content, str_find(content, S(SYMBOLS_MARK))), S(USE_MARK), S("\""));
    add_without(&without_masks, buf_str(&without_uses), S(MASK_MARK), S(OLD_MASK_START));
    add_without(out, buf_str(&without_masks), S(OLD_MASK_END), S(""));
    buf_release(&without_uses);
    buf_release(&without_masks);
}
