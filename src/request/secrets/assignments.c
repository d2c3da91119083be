/*
 * Finds the tokens that a body assigns to secret-like names: in hidden fields, meta elements, attributes,
 * scripts and JSON. Long unbroken values are rare and quick to find, so it starts from them and looks back
 * for the name.
 */
#include "extract/scan.h"
#include "keywords/parameters.h"
#include "keywords/secrets.h"
#include "keywords/words.h"
#include "request/secrets/secrets_private.h"

enum {
    MAX_NAME_LENGTH = 64,
    MAX_GAP = 24,        /* between a name and its value */
    MAX_TAG_REACH = 512, /* from a value to either end of its tag */
    MAX_SCRIPT_REACH = 32768,
    MAX_ANNOUNCEMENT = 96,
    DIGEST_LENGTH = 32,
    MIN_KEY_LENGTH = 20,
    MAX_KEY_LENGTH = 256,
};

/* A bit for each of the 16 bytes at `at` that can be part of a value: letters, digits and "%+-./:_\". */
ALWAYS_INLINE uint32_t value_bits_at(str text, size_t at)
{
    block c = block_load(text.ptr + at, end_of(text), ' ');
    return block_bits(block_in_range(c | 0x20, 'a', 'z') | block_in_range(c, '-', ':') | (c == '_') |
                      (c == '+') | (c == '%') | (c == '\\'));
}

/* The next unbroken value of at least 16 bytes from `at` on; empty if there is none. */
static str next_value(str text, size_t at)
{
    for (uint32_t window = 0; at < text.len; at += BLOCK_SIZE) {
        window = window >> 16 | value_bits_at(text, at) << 16;
        uint32_t starts = window & window >> 1;
        starts &= starts >> 2;
        starts &= starts >> 4;
        starts &= starts >> 8;
        if (!starts)
            continue;
        size_t start = at + (size_t)__builtin_ctz(starts) - BLOCK_SIZE, end = start;
        for (size_t count = BLOCK_SIZE; count == BLOCK_SIZE; end += count)
            count = (size_t)__builtin_ctz(~value_bits_at(text, end));
        return (str){text.ptr + start, end - start};
    }
    return S("");
}

static str tail(str text, size_t count)
{
    return str_skip(text, text.len - MIN(count, text.len));
}

static bool drop_ending(str *text, str ending)
{
    bool is_there = str_ends(*text, ending);
    if (is_there)
        text->len -= ending.len;
    return is_there;
}

/* The name in `name="`, `"name": "` or `("name", "`, also where HTML has escaped the quotes. */
static str name_before(str before)
{
    bool assigns = false;
    for (size_t gap = 0; before.len && gap < MAX_GAP; gap++) {
        char last = before.ptr[before.len - 1];
        assigns |= ascii_is_among(last, "=:,");
        if (ascii_is_among(last, "=:,\"'\\] \t\r\n"))
            before.len--;
        else if (!drop_ending(&before, S("&quot;")) && !drop_ending(&before, S("&#34;")))
            break;
    }
    size_t length = 0;
    for (; assigns && length < MIN(before.len, MAX_NAME_LENGTH); length++) {
        char c = before.ptr[before.len - length - 1];
        if (!ascii_is_alnum(c) && !ascii_is_among(c, "_-."))
            break;
    }
    return tail(before, length);
}

/* Empty unless the value stands in a tag. */
static str tag_around(str before, str after)
{
    before = tail(before, MAX_TAG_REACH);
    before = str_skip(before, str_find_last(before, '<'));
    if (!before.len || str_find_char(before, '>') != STR_NONE)
        return S("");
    after = str_head(after, MAX_TAG_REACH);
    return str_between(before.ptr, str_skip(after, str_find_char(after, '>')).ptr);
}

static str name_attribute_of(str tag)
{
    size_t at = str_find_nocase(tag, S("name="));
    if (at == STR_NONE)
        return S("");
    str rest = str_skip(tag, at + strlen("name="));
    if (rest.len && ascii_is_among(rest.ptr[0], "\"'")) {
        char quote = rest.ptr[0];
        rest = str_skip(rest, 1);
        return str_next(&rest, quote);
    }
    return str_next_word(&rest);
}

static bool is_in_script(str before)
{
    before = tail(before, MAX_SCRIPT_REACH);
    for (size_t at; (at = str_find_last(before, '<')) != STR_NONE; before.len = at) {
        str tag = str_skip(before, at);
        if (str_starts_nocase(tag, S("<script")) || str_starts_nocase(tag, S("</script")))
            return tag.ptr[1] != '/';
    }
    return false;
}

/* That attribute lets a script run. */
static bool is_nonce_attribute(str name)
{
    return str_eq_nocase(name, S("nonce")) && name.ptr[name.len] == '=';
}

/* A mere "token" that readers see may be an example or a record's id, and is content. */
static bool is_assigned_secret(const struct page *page, str name, str before, str after)
{
    if (!name.len)
        return false;
    bool is_html = page->document.kind == DOCUMENT_HTML;
    if (str_eq_nocase(name, S("value")) || str_eq_nocase(name, S("content"))) {
        str tag = tag_around(before, after);
        bool is_unseen = str_starts_nocase(tag, S("<meta")) || str_find_nocase(tag, S("hidden")) != STR_NONE;
        name = is_unseen ? name_attribute_of(tag) : S("");
    }
    if (parameter_guards_against_forgery(name) || name_is_session_id(name))
        return true;
    return is_html && name_is_token(name) && (tag_around(before, after).len || is_in_script(before));
}

static void add_token(struct findings *findings, str spelled)
{
    struct buf token = {0};
    for (str rest = findings_decode(findings, spelled); rest.len;)
        buf_add(&token, str_next(&rest, '\\'));
    while (token.len > MIN_TOKEN_LENGTH &&
           ascii_is_among(token.data[token.len - 1], "+=.:")) /* padding, which may be left off */
        token.len--;
    if (mask_suits_token(buf_str(&token)) && placeholder_find(buf_str(&token)) == STR_NONE)
        findings_add_token(findings, buf_str(&token), false);
    buf_release(&token);
}

static bool looks_like_key(str before, str value)
{
    struct mask_match match;
    bool is_shown = before.len && ascii_is_among(before.ptr[before.len - 1], "> \n\t;\"'");
    return is_shown && value.len >= MIN_KEY_LENGTH && value.len <= MAX_KEY_LENGTH &&
           !str_ends(before, S("src=\"")) && word_is_random(value) &&
           text_announces_key(tail(before, MAX_ANNOUNCEMENT)) && !mask_find(value, MASK_TOKEN, &match);
}

static void find_in_hidden_field(struct findings *findings, const struct control *field)
{
    if (field->name.len == DIGEST_LENGTH && str_eq(field->value, S("1")))
        add_token(findings, field->name); /* the token is the name */
    else if (field->value.len >= MIN_TOKEN_LENGTH && name_is_form_token(field->name))
        add_token(findings, field->value);
}

/* Forms are read with their character references decoded, which break a value in the raw body. */
static void find_in_forms(struct page *page)
{
    VEC_EACH (form, &page->document.forms)
        VEC_EACH (control, &form->controls)
            if (control->kind == CONTROL_HIDDEN)
                find_in_hidden_field(&page->findings, control);
}

void assignments_find_secrets(struct page *page)
{
    str body = buf_str(&page->content->memory);
    if (!content_is_text(page->content_type, body))
        return;
    bool is_for_readers = page->document.kind == DOCUMENT_HTML || page->document.kind == DOCUMENT_TEXT ||
                          page->document.kind == DOCUMENT_CONVERTED;
    find_in_forms(page);
    size_t end = 0;
    for (str value; (value = next_value(body, end)).len;) {
        str before = str_between(body.ptr, value.ptr);
        end = before.len + value.len;
        if (value.len > MAX_TOKEN_LENGTH || str_ends(before, S("href=\"")))
            continue;
        str name = name_before(before);
        if (is_nonce_attribute(name))
            continue;
        if (is_assigned_secret(page, name, before, str_skip(body, end)))
            add_token(&page->findings, value);
        else if (is_for_readers && !page->findings.shows_key)
            page->findings.shows_key = looks_like_key(before, value);
    }
}
