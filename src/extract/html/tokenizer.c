#include "extract/html/tokenizer.h"

#include <assert.h>

#include "base/mem.h"
#include "extract/html/tables.h"

#define CASE_BITS UINT64_C(0x2020202020202020)
#define AS_TRAITS(name, traits) [TAG_##name] = (traits),
const uint8_t tag_traits[TAG_COUNT] = {HTML_TAGS(AS_TRAITS)};

/* The name's index in `table`, or 0. `head` is the block that starts with the name. */
ALWAYS_INLINE unsigned name_find(const struct name_table *table, str name, block head)
{
    assert(name.len);
    /* All that follows waits for the index, and one word gives it sooner than a block. */
    uint64_t key = (le64toh(((block_halves)head)[0]) | CASE_BITS) << (64 - 8 * MIN(name.len, NAME_KEY_SIZE));
    unsigned index = table->slots[(key + name.len) * table->multiplier >> (64 - NAME_SLOT_BITS)];
    const struct name *known = &table->names[index];
    if (name.len > BLOCK_SIZE)
        return str_eq_nocase(name, (str){known->spelling, known->length}) ? index : 0;
    block spelling;
    memcpy(&spelling, known->spelling, sizeof spelling);
    bool is_known =
        name.len == known->length && !block_bits(spelling != block_head(block_lower(head), name.len));
    return __builtin_expect(is_known, 1) ? index : 0;
}

/* 13.2.5.8 and 13.2.5.33: a name ends at white space, '/', '>' or `stop`. */
ALWAYS_INLINE const char *name_end(const char *at, const char *end, uint8_t stop)
{
    for (;;) {
        block bytes = block_load(at, end, '>');
        unsigned index = block_first((bytes <= ' ') | (bytes == '/') | (bytes == '>') | (bytes == stop));
        at += index;
        if (index == BLOCK_SIZE)
            continue;
        if (__builtin_expect(at == end || (uint8_t)*at >= ' ', 1) || ascii_is_space(*at))
            return at;
        at++; /* any other control character is part of the name */
    }
}

static block_marks mark_unquoted_end(block bytes)
{
    return block_spaces(bytes) | (bytes == '>');
}

/* 13.2.5.35 to 13.2.5.38, from after the '='. */
ALWAYS_INLINE const char *read_value(const char *at, const char *end, str *value)
{
    at = skip_spaces(at, end);
    if (at < end && (*at == '"' || *at == '\'')) {
        const char *quote = scan_for(at + 1, end, *at);
        *value = str_between(at + 1, quote);
        return quote < end ? quote + 1 : end;
    }
    *value = (str){at, scan_until(str_between(at, end), end, mark_unquoted_end)};
    return end_of(*value);
}

/* 13.2.5.33 and 13.2.5.34, from the name's first character, which may even be '='. */
ALWAYS_INLINE const char *read_attribute(const char *at, const char *end, struct html_attribute *attribute)
{
    attribute->name = str_between(at, name_end(*at == '=' ? at + 1 : at, end, '='));
    attribute->id = name_find(&html_attribute_names, attribute->name, block_load(at, end, '>'));
    at = skip_spaces(end_of(attribute->name), end);
    if (at < end && *at == '=')
        return read_value(at + 1, end, &attribute->value);
    attribute->value = (str){at, 0};
    return end_of(attribute->name);
}

/* 13.2.5.32 and 13.2.5.40: a '/' between attributes is as good as a space. */
ALWAYS_INLINE const char *skip_separators(const char *at, const char *end)
{
    while (at < end && *at <= '/' && (ascii_is_space(*at) || *at == '/'))
        at++;
    return at;
}

bool html_next_attribute(str *rest, struct html_attribute *attribute)
{
    const char *end = end_of(*rest), *at = skip_separators(rest->ptr, end);
    if (at == end || *at == '>')
        return false;
    *rest = str_between(read_attribute(at, end, attribute), end);
    return true;
}

/* Returns the position of the tag's '>', or `end`. */
ALWAYS_INLINE const char *read_attributes(const char *at, const char *end, struct token *token)
{
    uint64_t seen = 0;
    while (at < end && *at != '>') {
        at = skip_separators(at, end);
        if (at == end || *at == '>') {
            token->is_self_closing = at[-1] == '/';
            break;
        }
        struct html_attribute attribute;
        at = read_attribute(at, end, &attribute);
        if (!(seen >> attribute.id & 1))
            token->values[attribute.id] = attribute.value;
        seen |= UINT64_C(1) << attribute.id;
    }
    token->attributes = seen;
    return at;
}

/* Whether `name` stands at `at` as a tag's whole name. */
static bool is_name_at(const char *at, const char *end, str name)
{
    if ((size_t)(end - at) <= name.len || !str_eq_nocase((str){at, name.len}, name))
        return false;
    return ascii_is_space(at[name.len]) || at[name.len] == '/' || at[name.len] == '>';
}

static bool is_end_tag_at(const char *at, const char *end, str name)
{
    return str_starts(str_between(at, end), S("</")) && is_name_at(at + 2, end, name);
}

/* 13.2.5.2, 13.2.5.3 and 13.2.5.9 to 13.2.5.14. */
static const char *raw_text_end(const char *at, const char *end, str name)
{
    while ((at = scan_for(at, end, '<')) < end && !is_end_tag_at(at, end, name))
        at++;
    return at;
}

/* 13.2.5.20 to 13.2.5.31: between "<!--" and "-->", a "<script>" takes the next "</script>" for itself. */
static const char *escaped_script_end(const char *at, const char *end)
{
    bool is_double_escaped = false;
    for (; at < end; at++) {
        if (*at == '>' && at[-1] == '-' && at[-2] == '-')
            break;
        if (*at != '<')
            continue;
        if (is_end_tag_at(at, end, S("script"))) {
            if (!is_double_escaped)
                break;
            is_double_escaped = false;
        } else if (is_name_at(at + 1, end, S("script"))) {
            is_double_escaped = true;
        }
    }
    return at;
}

/* 13.2.5.4 and 13.2.5.15 to 13.2.5.19. */
static const char *script_end(const char *at, const char *end)
{
    while ((at = scan_for(at, end, '<')) < end && !is_end_tag_at(at, end, S("script")))
        at = str_starts(str_between(at, end), S("<!--")) ? escaped_script_end(at + 4, end) : at + 1;
    return at;
}

str tokenizer_take_raw(struct tokenizer *tokenizer, str name)
{
    const char *start = tokenizer->at;
    if (str_eq_nocase(name, S("script")))
        tokenizer->at = script_end(start, tokenizer->end);
    else if (str_eq_nocase(name, S("plaintext"))) /* 13.2.5.5 */
        tokenizer->at = tokenizer->end;
    else
        tokenizer->at = raw_text_end(start, tokenizer->end, name);
    return str_between(start, tokenizer->at);
}

/* The little that tree construction tells the tokenizer (13.2.6.4.7 and 13.2.6.5). */
static void follow_tree(struct tokenizer *tokenizer, struct token *token)
{
    if (token->kind == TOKEN_END_TAG) {
        if (token->traits & TRAIT_FOREIGN && tokenizer->foreign_depth)
            tokenizer->foreign_depth--;
    } else if (token->traits & TRAIT_FOREIGN) {
        tokenizer->foreign_depth += token->is_self_closing ? 0 : 1;
    } else if (token->traits & TRAIT_BLOCK && !(token->traits & TRAIT_RAW)) {
        tokenizer->foreign_depth = 0;
    } else if (token->traits & TRAIT_RAW) {
        bool is_empty = token->is_self_closing && (tokenizer->foreign_depth || tokenizer->is_xhtml);
        bool holds_markup = tokenizer->foreign_depth && token->tag == TAG_TITLE;
        if (!is_empty && !holds_markup)
            token->content = tokenizer_take_raw(tokenizer, token->name);
    }
}

/* 13.2.5.8, from the name's first letter. A tag that the input cuts short is dropped. */
ALWAYS_INLINE void read_tag(struct tokenizer *tokenizer, const char *at, struct token *token)
{
    const char *end = tokenizer->end;
    token->name = str_between(at, name_end(at, end, '>'));
    token->tag = name_find(&html_tag_names, token->name, block_load(at, end, '>'));
    token->traits = tag_traits[token->tag];
    at = read_attributes(end_of(token->name), end, token);
    tokenizer->at = at < end ? at + 1 : at;
    if (at == end)
        *token = (struct token){.text = token->text, .kind = TOKEN_NOTHING};
    else if (token->traits & (TRAIT_RAW | TRAIT_FOREIGN) || tokenizer->foreign_depth)
        follow_tree(tokenizer, token);
}

static void read_until(struct tokenizer *tokenizer, str rest, str closer, struct token *token)
{
    token->content = str_head(rest, str_find(rest, closer));
    tokenizer->at = str_skip(rest, token->content.len + closer.len).ptr;
}

/* 13.2.5.43 to 13.2.5.52, from after the "<!--". */
static void read_comment(struct tokenizer *tokenizer, str rest, struct token *token)
{
    const char *end = tokenizer->end;
    for (const char *at = rest.ptr; (at = scan_for(at, end, '>')) < end; at++) {
        str content = str_between(rest.ptr, at);
        bool has_bang = str_ends(content, S("--!"));
        /* The opening dashes count too, so "<!-->" is a whole comment. */
        if (has_bang || (at[-1] == '-' && at[-2] == '-')) {
            token->content = str_head(content, content.len < 2 ? 0 : content.len - (has_bang ? 3 : 2));
            tokenizer->at = at + 1;
            return;
        }
    }
    size_t cut_closer = str_ends(rest, S("--!")) ? 3 : str_ends(rest, S("--")) ? 2 : str_ends(rest, S("-"));
    token->content = str_head(rest, rest.len - cut_closer);
    tokenizer->at = end;
}

/* 13.2.5.7, 13.2.5.41 and 13.2.5.42: all that follows a '<' and is no tag. */
static void read_declaration(struct tokenizer *tokenizer, str rest, struct token *token)
{
    token->kind = TOKEN_COMMENT;
    if (str_take(&rest, S("!--"))) {
        read_comment(tokenizer, rest, token);
    } else if ((tokenizer->foreign_depth || tokenizer->is_xhtml) && str_take(&rest, S("![CDATA["))) {
        token->kind = TOKEN_CDATA; /* 13.2.5.69 */
        read_until(tokenizer, rest, S("]]>"), token);
    } else {
        if (str_starts_nocase(rest, S("!doctype")))
            token->kind = TOKEN_DOCTYPE; /* 13.2.5.53 to 13.2.5.68 all end at the first '>' */
        else if (str_starts(rest, S("/>")))
            token->kind = TOKEN_NOTHING;
        read_until(tokenizer, str_skip(rest, rest.ptr[0] != '?'), S(">"), token);
    }
}

bool tokenizer_next(struct tokenizer *tokenizer, struct token *token)
{
    const char *start = tokenizer->at, *end = tokenizer->end;
    token->tag = TAG_OTHER;
    token->traits = 0;
    token->is_self_closing = false;
    token->content = S("");
    token->attributes = 0;
    /* 13.2.5.1 and 13.2.5.6 */
    for (const char *at = start; end - (at = scan_for(at, end, '<')) > 1; at++) {
        bool has_slash = at[1] == '/' && end - at > 2;
        token->text = str_between(start, at);
        const char *name = has_slash ? at + 2 : at + 1;
        if (ascii_is_alpha(*name)) {
            token->kind = has_slash ? TOKEN_END_TAG : TOKEN_START_TAG;
            read_tag(tokenizer, name, token);
            return true;
        }
        if (has_slash || at[1] == '!' || at[1] == '?') {
            read_declaration(tokenizer, str_between(at + 1, end), token);
            return true;
        }
    }
    bool was_done = tokenizer->is_done;
    token->kind = TOKEN_NOTHING;
    token->text = str_between(start, end);
    tokenizer->at = end;
    tokenizer->is_done = true;
    return !was_done;
}

/* What may be "<script" or "<!--"; or `end`. */
static const char *scan_for_script(const char *at, const char *end)
{
    for (; end - at >= BLOCK_SIZE + 2; at += BLOCK_SIZE) {
        block first, second, third;
        memcpy(&first, at, sizeof first);
        memcpy(&second, at + 1, sizeof second);
        memcpy(&third, at + 2, sizeof third);
        unsigned bits = block_bits((first == '<') &
                                   ((((second | ' ') == 's') & ((third | ' ') == 'c')) | (second == '!')));
        if (bits)
            return at + __builtin_ctz(bits);
    }
    return end; /* too little is left for a script with code */
}

bool tokenizer_next_script(struct tokenizer *tokenizer, struct token *token)
{
    while ((tokenizer->at = scan_for_script(tokenizer->at, tokenizer->end)) < tokenizer->end &&
           tokenizer_next(tokenizer, token))
        if (token->tag == TAG_SCRIPT && token->kind == TOKEN_START_TAG)
            return true;
    return false;
}

bool token_has_word(const struct token *token, enum attribute attribute, const char *words)
{
    for (str rest = token_value(token, attribute); rest.len;)
        if (str_is_one_of(str_next_word(&rest), words))
            return true;
    return false;
}

bool token_is_invisible(const struct token *token)
{
    for (str rest = token_value(token, ATTRIBUTE_STYLE); rest.len;) {
        str declaration = str_next(&rest, ';');
        str property = str_trim(str_next(&declaration, ':'));
        str value = str_trim(str_next(&declaration, '!'));
        if (str_is_one_of(property, "display visibility") && str_is_one_of(value, "none hidden"))
            return true;
    }
    /* What is hidden until it is found is content that is folded away. */
    return token->attributes & HAS(HIDDEN) && !token_has_word(token, ATTRIBUTE_HIDDEN, "until-found");
}
