#include "extract/source.h"

static bool is_continuation_byte(char byte)
{
    return (byte & 0xC0) == 0x80;
}

str source_limit_text(struct source *source, str text)
{
    if (text.len <= EXTRACT_TEXT_LIMIT)
        return text;
    source->document->has_too_much_text = true;
    size_t length = EXTRACT_TEXT_LIMIT;
    while (length && is_continuation_byte(text.ptr[length]))
        length--;
    return str_head(text, length);
}

str source_decode_slowly(struct source *source, str raw, enum text_context context)
{
    source->converted.len = source->decoded.len = 0;
    if (!is_ascii(raw)) {
        converter_decode(&source->converter, &source->converted, str_head(raw, EXTRACT_TEXT_LIMIT + 1));
        raw = buf_str(&source->converted);
    }
    html_decode(&source->decoded, source_limit_text(source, raw), context);
    return buf_str(&source->decoded);
}

str source_keep(struct source *source, str raw, enum text_context context)
{
    str text = source_decode(source, raw, context);
    return text.ptr == raw.ptr ? raw : arena_str(source->arena, text);
}

str source_attribute(struct source *source, const struct token *token, enum attribute attribute)
{
    return source_keep(source, token_value(token, attribute), IN_ATTRIBUTE);
}

str source_keep_line(struct source *source, str text, size_t limit)
{
    char *line = arena_alloc(source->arena, MIN(text.len, limit));
    size_t length = 0;
    while (text.len && length < limit) {
        if (str_take(&text, S("\xC2\xA0")) ||
            ((uint8_t)text.ptr[0] <= ' ' && str_take(&text, str_head(text, 1)))) {
            if (length && line[length - 1] != ' ')
                line[length++] = ' ';
        } else {
            line[length++] = text.ptr[0];
            text = str_skip(text, 1);
        }
    }
    if (text.len && is_continuation_byte(text.ptr[0])) {
        while (length && is_continuation_byte(line[--length]))
            continue;
    }
    return trimmed((str){line, length});
}

void source_release(struct source *source)
{
    converter_release(&source->converter);
    buf_release(&source->converted);
    buf_release(&source->decoded);
}
