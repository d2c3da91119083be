#include "extract/html/labels.h"

static block_marks mark_untidy(block bytes)
{
    return (bytes == '&') | ((block_marks)bytes < ' ');
}

static str label_of(struct source *source, str raw, enum text_place place)
{
    raw = trimmed(raw);
    str head = str_head(raw, LABEL_LIMIT);
    if (scan_until(head, end_of(source->body), mark_untidy) == head.len)
        return head;
    return source_keep_line(source, source_decode_slowly(source, raw, place), LABEL_LIMIT);
}

static void add_text(struct label_reader *reader, struct source *source, str raw)
{
    str more = label_of(source, raw, IN_TEXT);
    if (reader->text.len == 0) {
        reader->text = more;
    } else if (more.len && reader->text.len + more.len < LABEL_LIMIT) {
        bool has_space = reader->ends_in_space || !ascii_is_alnum(raw.ptr[0]);
        size_t start = reader->text.len + has_space;
        char *joined = arena_alloc(source->arena, start + more.len);
        memcpy(joined, reader->text.ptr, reader->text.len);
        joined[reader->text.len] = ' ';
        memcpy(joined + start, more.ptr, more.len);
        reader->text = (str){joined, start + more.len};
    }
    reader->ends_in_space = !ascii_is_alnum(raw.ptr[raw.len - 1]);
}

static str name_of(const struct token *tag)
{
    if (tag->attributes & HAS(TITLE) && tag->values[ATTRIBUTE_TITLE].len)
        return tag->values[ATTRIBUTE_TITLE];
    return token_value(tag, tag->attributes & HAS(ARIA_LABEL) ? ATTRIBUTE_ARIA_LABEL : ATTRIBUTE_ALT);
}

void label_open(struct label_reader *reader, size_t index, const struct token *anchor)
{
    *reader = (struct label_reader){.is_open = true, .index = index, .fallback = name_of(anchor)};
}

bool anchor_is_command(const struct token *anchor)
{
    str href = trimmed(token_value(anchor, ATTRIBUTE_HREF));
    return anchor->attributes & HAS(HREF) && !token_is_invisible(anchor) &&
           (!href.len || str_is_one_of(href, "# #!") || str_starts_nocase(href, S("javascript:")));
}

static void close_label(struct label_reader *reader, struct references *references)
{
    struct source *source = references->source;
    str label = reader->text.len ? reader->text : label_of(source, reader->fallback, IN_ATTRIBUTE);
    if (reader->index != LABEL_OF_COMMAND)
        references->list.items[reader->index].label = label;
    else if (source->document->commands.count < EXTRACT_CONTROL_LIMIT)
        VEC_PUSH_IN(source->arena, &source->document->commands, label);
    reader->is_open = false;
}

void label_read(struct label_reader *reader, struct references *references, const struct token *token)
{
    if (token->text.len)
        add_text(reader, references->source, token->text);
    if (token->tag == TAG_A || token->kind == TOKEN_NOTHING)
        close_label(reader, references);
    else if (reader->fallback.len == 0 && token->attributes)
        reader->fallback = name_of(token);
}
