/* Mail (RFC 5322) with MIME (RFC 2045 to 2047). Attachments are only named. */
#include "base/codec.h"
#include "base/header_value.h"
#include "documents/readers_private.h"
#include "model/media.h"

enum {
    MAX_NESTING = 16,
    MAX_HEADER_LENGTH = 16 << 10,
    BASE64_GROUP = 4,
};

struct part {
    str head, body;
};

static struct part split_part(str bytes)
{
    str rest = bytes;
    for (str line; str_next_line(&rest, &line) && line.len;)
        continue;
    return (struct part){str_head(bytes, bytes.len - rest.len), rest};
}

/* With its folds, which are white space to all who read it. */
static str header_of(str head, const char *name)
{
    for (str line; str_next_line(&head, &line);) {
        if (!str_eq_nocase(str_next(&line, ':'), str_of(name)))
            continue;
        for (str fold; head.len && ascii_is_among(head.ptr[0], " \t") && str_next_line(&head, &fold);)
            line = str_between(line.ptr, fold.ptr + fold.len);
        return str_trim(str_head(line, MAX_HEADER_LENGTH));
    }
    return S("");
}

bool looks_like_mail(str start)
{
    str text = str_without_bom(start), first = text;
    if (!str_is_token(str_next(&first, ':')) && !str_starts(text, S("From ")))
        return false;
    str head = split_part(text).head;
    return header_of(head, "From").len && (header_of(head, "Subject").len || header_of(head, "Date").len ||
                                           header_of(head, "Message-ID").len);
}

/* --- Encodings. --- */

static void add_base64_run(struct buf *out, str text)
{
    struct buf digits = {0};
    for (size_t i = 0; i < text.len; i++)
        if (ascii_is_alnum(text.ptr[i]) || ascii_is_among(text.ptr[i], "+/"))
            buf_add_char(&digits, text.ptr[i]);
    if (digits.len % BASE64_GROUP == 1)
        digits.len--;
    while (digits.len % BASE64_GROUP)
        buf_add_char(&digits, '=');
    base64_decode(out, buf_str(&digits));
    buf_release(&digits);
}

/* Some mailers encode a body piece by piece, each with its own padding. */
static void add_base64(struct buf *out, str text)
{
    while (text.len)
        add_base64_run(out, str_next(&text, '='));
}

static void add_quoted_printable(struct buf *out, str text, bool is_word)
{
    while (text.len) {
        if (str_take(&text, S("=\r\n")) || str_take(&text, S("=\n")))
            continue;
        int byte = text.len > 2 && text.ptr[0] == '='
                       ? str_escaped_byte((str){(char[]){'%', text.ptr[1], text.ptr[2]}, 3})
                       : -1;
        buf_add_char(out, (char)(byte >= 0 ? byte : is_word && text.ptr[0] == '_' ? ' ' : text.ptr[0]));
        text = str_skip(text, byte >= 0 ? 3 : 1);
    }
}

/* Takes "=?charset?encoding?text?=", if `*rest` starts with one. */
static bool take_encoded_word(str *rest, struct buf *out)
{
    str word = *rest;
    if (!str_take(&word, S("=?")))
        return false;
    str label = str_next(&word, '?'), encoding = str_next(&word, '?'), text = str_next(&word, '?');
    if (!str_is_one_of(encoding, "b q") || !str_take(&word, S("=")))
        return false;
    struct buf bytes = {0};
    if (str_eq_nocase(encoding, S("b")))
        add_base64(&bytes, text);
    else
        add_quoted_printable(&bytes, text, true);
    add_decoded(out, charset_of_label(str_next(&label, '*')), buf_str(&bytes));
    buf_release(&bytes);
    *rest = str_starts(str_trim(word), S("=?")) ? str_trim(word) : word;
    return true;
}

static void add_header_text(struct buf *out, str value)
{
    struct buf text = {0};
    add_decoded(&text, NULL, value);
    for (str rest = buf_str(&text); rest.len;) {
        if (take_encoded_word(&rest, out))
            continue;
        buf_add_char(out, (char)(ascii_is_space(rest.ptr[0]) ? ' ' : rest.ptr[0]));
        rest = str_skip(rest, 1);
    }
    buf_release(&text);
}

/* --- Parts. --- */

static void add_field(struct draft *draft, const char *label, str value)
{
    struct buf line = {0};
    buf_printf(&line, "%s: ", label);
    add_header_text(&line, value);
    if (value.len)
        draft_paragraph(draft, (struct style){.list = 1}, buf_str(&line));
    buf_release(&line);
}

static void add_attachment_name(struct draft *draft, str head, str type)
{
    struct buf name = {0};
    if (!header_find_parameter(header_of(head, "Content-Disposition"), S("filename"), BACKSLASHES_IN_PATH,
                               &name))
        header_find_parameter(type, S("name"), BACKSLASHES_IN_PATH, &name);
    add_field(draft, "Attachment", str_trim(buf_str(&name)));
    buf_release(&name);
}

static const struct charset *charset_of_part(str type)
{
    struct buf value = {0};
    header_find_parameter(type, S("charset"), BACKSLASHES_ESCAPE, &value);
    str label = str_trim(buf_str(&value));
    const struct charset *charset = str_eq_nocase(label, S("us-ascii")) ? NULL : charset_of_label(label);
    buf_release(&value);
    return charset;
}

static void read_text(struct draft *draft, struct part part, str type)
{
    struct buf bytes = {0}, text = {0};
    str encoding = header_of(part.head, "Content-Transfer-Encoding"), body = str_head(part.body, draft->room);
    if (str_eq_nocase(encoding, S("base64")))
        add_base64(&bytes, body);
    else if (str_eq_nocase(encoding, S("quoted-printable")))
        add_quoted_printable(&bytes, body, false);
    else
        buf_add(&bytes, body);
    if (media_type_is_html(type)) {
        draft_page(draft, type, buf_str(&bytes));
    } else {
        add_decoded(&text, charset_of_part(type), buf_str(&bytes));
        draft_plain_text(draft, buf_str(&text));
    }
    draft->is_full |= body.len < part.body.len;
    buf_release(&bytes);
    buf_release(&text);
}

/* Takes what stands before the next boundary, and that. After the closing one, nothing is left. */
static str take_part(str *rest, str boundary)
{
    str start = *rest;
    for (str line; str_next_line(rest, &line);) {
        str tail = line;
        if (!str_take(&tail, S("--")) || !str_take(&tail, boundary))
            continue;
        if (str_starts(tail, S("--")))
            *rest = S("");
        else if (str_trim(tail).len)
            continue;
        return str_between(start.ptr, line.ptr);
    }
    return start;
}

static void read_part(struct draft *draft, struct part part, unsigned depth);

/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_NESTING */
static void read_multipart(struct draft *draft, str body, str type, unsigned depth)
{
    struct buf value = {0};
    header_find_parameter(type, S("boundary"), BACKSLASHES_ESCAPE, &value);
    str boundary = str_trim(buf_str(&value));
    bool are_alternatives = str_eq_nocase(media_essence(type), S("multipart/alternative"));
    struct part best = {S(""), S("")};
    for (take_part(&body, boundary); body.len && draft_is_open(draft);) {
        struct part part = split_part(take_part(&body, boundary));
        str own = media_essence(header_of(part.head, "Content-Type"));
        if (!are_alternatives)
            read_part(draft, part, depth);
        else if (str_trim(part.body).len && (!best.body.len || str_starts_nocase(own, S("multipart/")) ||
                                             str_is_one_of(own, "text/plain text/html")))
            best = part; /* the last is the richest */
    }
    buf_release(&value);
    read_part(draft, best, depth);
}

static void read_message(struct draft *draft, struct part message, unsigned depth)
{
    static const char *const shown[] = {"Subject", "From", "To", "Cc", "Date"};
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        add_field(draft, shown[i], header_of(message.head, shown[i]));
    read_part(draft, message, depth);
}

static void read_part(struct draft *draft, struct part part, unsigned depth)
{
    if (depth > MAX_NESTING || !part.body.len)
        return;
    str type = header_of(part.head, "Content-Type"), essence = media_essence(type);
    add_attachment_name(draft, part.head, type);
    if (str_starts_nocase(essence, S("multipart/")))
        read_multipart(draft, part.body, type, depth + 1);
    else if (str_eq_nocase(essence, S("message/rfc822")))
        read_message(draft, split_part(part.body), depth + 1);
    else if (!essence.len || str_is_one_of(essence, "text/plain text/html"))
        read_text(draft, part, type);
}
/* NOLINTEND(misc-no-recursion) */

void read_mail(struct draft *draft, str bytes)
{
    struct part message = split_part(str_without_bom(bytes));
    if (str_is_one_of(media_essence(header_of(message.head, "Content-Type")), "multipart/encrypted"))
        draft_refuse(draft, ENCRYPTED);
    add_header_text(&draft->title, header_of(message.head, "Subject"));
    add_header_text(&draft->author, header_of(message.head, "From"));
    read_message(draft, message, 0);
}
