#include "extract/script/addresses.h"

#include "base/map.h"
#include "extract/script/effects.h"
#include "keywords/keywords.h"
#include "model/media.h"

enum {
    MAX_ADDRESSES = 64 /* of one script */
};

struct finder {
    const struct outline *outline;
    script_address_list *addresses;
    struct map constants; /* names to their string's token; NULL once they may hold something else */
    size_t count;         /* of the addresses, without the calls */
    size_t taken;         /* the last token that was read as an address */
    bool writes_to_page;  /* otherwise its requests are for their effect on the server */
    bool is_nested;       /* the code is itself a string */
};

static void find_all(const struct outline *outline, script_address_list *addresses, bool is_nested);

bool text_looks_like_address(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if ((uint8_t)text.ptr[i] <= ' ' || ascii_is_among(text.ptr[i], "<>{}^|"))
            return false;
    str rest = text, path = str_next(&rest, '?');
    if (!path.len)
        return str_find_char(rest, '=') != STR_NONE;
    if (str_starts(path, S("/")) || str_starts(path, S("\\/")) || str_starts(path, S("./")) ||
        str_starts(path, S("../")) || str_starts_nocase(path, S("http:")) ||
        str_starts_nocase(path, S("https:")))
        return true;
    size_t dot = str_find_last(path, '.');
    if (dot == STR_NONE || dot == 0 || str_find_char(path, '#') < dot)
        return false;
    str extension = str_skip(path, dot + 1);
    return keyword_flags_of(extension) & KEYWORD_SCRIPT || str_is_one_of(extension, "html htm") ||
           media_extension_is_document(extension);
}

/* Whether the word stands alone or belongs to a window, and not to some object of the script's own. */
static bool belongs_to_window(const struct outline *outline, size_t index)
{
    if (!outline_is(outline, index - 1, "."))
        return !outline_is_one_of(outline, index - 1, SCRIPT_WORD, "var let const function");
    return outline_is(outline, index - 2, "]") || outline_is(outline, index - 4, "parent") ||
           outline_is(outline, index - 4, "top") || outline_is(outline, index - 4, "frames") ||
           outline_is_one_of(outline, index - 2, SCRIPT_WORD,
                             "window document top parent self opener globalThis contentWindow");
}

size_t script_destination_at(const struct outline *outline, size_t index, enum address_use *use)
{
    *use = outline_is(outline, index, "open") ? USE_WINDOW : USE_NAVIGATION;
    if ((*use != USE_WINDOW && !outline_is(outline, index, "location")) || !belongs_to_window(outline, index))
        return 0;
    if (*use == USE_WINDOW)
        return outline_is(outline, index + 1, "(") && !outline_is(outline, index - 2, "]") ? index + 2 : 0;
    if (outline_is(outline, index + 1, "="))
        return index + 2;
    bool sets = outline_is(outline, index + 3, "=") &&
                outline_is_one_of(outline, index + 2, SCRIPT_WORD, "href pathname");
    bool calls = outline_is(outline, index + 3, "(") &&
                 outline_is_one_of(outline, index + 2, SCRIPT_WORD, "assign replace");
    return outline_is(outline, index + 1, ".") && (sets || calls) ? index + 4 : 0;
}

/* The start of the value of the key `name` in the object that opens at `brace`; 0 if it has none. */
static size_t property_at(const struct outline *outline, size_t brace, const char *name)
{
    size_t end = outline_partner(outline, brace);
    for (size_t key = brace + 1; key < end; key = outline_expression_end(outline, key) + 1)
        if (str_eq(outline_at(outline, key)->text, str_of(name)) && outline_is(outline, key + 1, ":"))
            return key + 2;
    return 0;
}

/* Whether a request with the options that start at `index` is surely a plain GET. */
static bool options_only_read(const struct outline *outline, size_t index)
{
    if (!outline_is(outline, index, "{"))
        return false;
    size_t method = property_at(outline, index, "method"), type = property_at(outline, index, "type");
    size_t end = outline_partner(outline, index);
    for (size_t key = index + 1; key < end; key = outline_expression_end(outline, key) + 1)
        if (!outline_is(outline, key + 1, ":") && !outline_is(outline, key + 1, "("))
            return false; /* a shorthand or a spread may hide a method */
    return (!method || outline_is_one_of(outline, method, SCRIPT_STRING, "GET")) &&
           (!type || outline_is_one_of(outline, type, SCRIPT_STRING, "GET")) &&
           !property_at(outline, index, "data") && !property_at(outline, index, "body");
}

/* jQuery adds data to the address, or even posts it. */
static bool is_callback_or_nothing(const struct outline *outline, size_t index)
{
    return outline_is_one_of(outline, index, SCRIPT_WORD, "function async null undefined") ||
           outline_is(outline, outline_partner(outline, index) + 1, "=>");
}

/* Where the address starts that the call at `index` asks for by GET; 0 if it is no such call. */
static size_t request_at(const struct outline *outline, size_t index)
{
    size_t first = index + 2;
    if (outline_is(outline, index, "open"))
        return outline_is_one_of(outline, first, SCRIPT_STRING, "GET") ? first + 2 : 0;
    bool takes_options = outline_is(outline, index, "fetch") || outline_is(outline, index, "ajax");
    if (takes_options && outline_is(outline, first, "{"))
        return options_only_read(outline, first) ? property_at(outline, first, "url") : 0;
    bool takes_data = outline_is(outline, index - 1, ".") &&
                      (outline_is(outline, index, "load") ||
                       (outline_is_one_of(outline, index, SCRIPT_WORD, "get getJSON") &&
                        outline_is_one_of(outline, index - 2, SCRIPT_WORD, "$ jQuery axios")));
    if (!takes_options && !takes_data)
        return 0;
    size_t end = outline_expression_end(outline, first);
    if (!outline_is(outline, end, ","))
        return first;
    return (takes_options ? options_only_read : is_callback_or_nothing)(outline, end + 1) ? first : 0;
}

/* Past a "location.NAME +"; `start` itself if that does not stand there. */
static size_t skip_location(const struct outline *outline, size_t start, const char *name)
{
    size_t index = outline_is_one_of(outline, start, SCRIPT_WORD, "window document") ? start + 2 : start;
    return outline_is(outline, index, "location") && outline_is(outline, index + 2, name) &&
                   outline_is(outline, index + 3, "+")
               ? index + 4
               : start;
}

/* The page's own origin adds nothing to a path. */
static size_t skip_origin(const struct outline *outline, size_t start)
{
    size_t slashes = skip_location(outline, start, "protocol"),
           path = skip_location(outline, slashes + 2, "host");
    bool is_in_parts =
        slashes > start && outline_is_one_of(outline, slashes, SCRIPT_STRING, "//") && path > slashes + 2;
    return is_in_parts ? path : skip_location(outline, start, "origin");
}

/* Whether all that follows the string at `index` is the way back, as in "/login?next=" + location.href. */
static bool only_way_back_follows(const struct outline *outline, size_t index)
{
    size_t next = index + 2;
    if (outline_is_one_of(outline, next, SCRIPT_WORD, "encodeURIComponent encodeURI escape"))
        next += 2;
    if (outline_is_one_of(outline, next, SCRIPT_WORD, "window document"))
        next += 2;
    return outline_is(outline, index + 1, "+") && outline_is(outline, next, "location") &&
           (str_find_char(outline_at(outline, index)->text, '?') != STR_NONE ||
            outline_is_one_of(outline, next + 2, SCRIPT_WORD, "search hash"));
}

static bool ends_expression(const struct outline *outline, size_t index)
{
    const struct script_token *token = outline_at(outline, index);
    return token->kind == SCRIPT_END || (token->kind == SCRIPT_WORD && token->starts_line) ||
           outline_is_one_of(outline, index, SCRIPT_SIGN, ", ; ) ] }");
}

/* The string that the token is, or that it names; otherwise NULL. */
static const struct script_token *string_at(const struct finder *finder, size_t index)
{
    const struct script_token *token = outline_at(finder->outline, index);
    if (token->kind == SCRIPT_WORD)
        token = map_get(&finder->constants, token->text);
    return token && token->kind == SCRIPT_STRING ? token : NULL;
}

/* A constant serves once, which keeps the work linear. */
static str take_string(struct finder *finder, size_t index)
{
    const struct script_token *token = outline_at(finder->outline, index), *string = string_at(finder, index);
    if (string != token)
        map_put(&finder->constants, token->text)->value = NULL;
    finder->taken = index;
    return string ? string->text : S("");
}

static void add_expression(struct finder *finder, size_t start, struct script_address address)
{
    const struct outline *outline = finder->outline;
    size_t index = skip_origin(outline, start);
    bool has_rest = outline_is(outline, index + 1, "+") && string_at(finder, index + 2);
    size_t last = has_rest ? index + 2 : index;
    bool is_complete = ends_expression(outline, last + 1);
    if (index <= finder->taken || !string_at(finder, index) ||
        (!is_complete && !(address.use == USE_NAVIGATION && only_way_back_follows(outline, last))))
        return;
    address.place = outline_at(outline, index)->text;
    address.text = take_string(finder, index);
    address.rest = has_rest ? take_string(finder, last) : S("");
    address.is_whole =
        is_complete && last == start && address.text.ptr == address.place.ptr && !finder->is_nested;
    VEC_PUSH(finder->addresses, address);
    finder->count++;
}

static void add_call(struct finder *finder, size_t index, struct script_address address)
{
    const struct outline *outline = finder->outline;
    bool declares = outline_is(outline, index - 1, "function") ||
                    (outline_is(outline, index + 1, "(") &&
                     outline_is(outline, outline_partner(outline, index + 1) + 1, "{"));
    if (index < finder->taken || declares || outline_is(outline, index - 1, ".") ||
        outline_is_one_of(outline, index, SCRIPT_WORD,
                          "if for while switch return void function $ jQuery alert confirm"))
        return;
    address.use = USE_CALL;
    address.place = address.callee = outline_at(outline, index)->text;
    VEC_PUSH(finder->addresses, address);
}

/* Spaces make a sentence, except in the name of a file that is to be opened. */
static bool is_address_argument(str callee, str text)
{
    return text_looks_like_address(text) || (media_extension_is_document(media_extension_of_name(text)) &&
                                             callee_meaning_of(callee) == CALLEE_NAVIGATES);
}

static void add_arguments(struct finder *finder, size_t index, struct script_address address)
{
    const struct outline *outline = finder->outline;
    address.use = USE_ARGUMENT;
    address.callee = outline_at(outline, index)->text;
    size_t end = outline_partner(outline, index + 1), count = finder->count;
    for (size_t at = index + 2; at < end && finder->count < MAX_ADDRESSES;
         at = outline_expression_end(outline, at) + 1)
        if (outline_at(outline, at)->kind == SCRIPT_STRING &&
            is_address_argument(address.callee, outline_at(outline, at)->text))
            add_expression(finder, at, address);
    if (finder->count == count)
        add_call(finder, index, address);
}

/* setTimeout("location = '/next'", 500) */
static void add_timer_code(struct finder *finder, size_t bracket, enum timing timing)
{
    const struct script_token *code = outline_at(finder->outline, bracket + 1);
    if (finder->is_nested || code->kind != SCRIPT_STRING || bracket < finder->taken ||
        !outline_timer_is_short(finder->outline, bracket))
        return;
    struct outline nested;
    size_t count = finder->addresses->count;
    outline_init(&nested, code->text);
    find_all(&nested, finder->addresses, true);
    outline_release(&nested);
    finder->count += finder->addresses->count - count;
    for (; count < finder->addresses->count; count++)
        finder->addresses->items[count].timing = MAX(finder->addresses->items[count].timing, timing);
}

bool script_discards_answer(const struct outline *outline, size_t index)
{
    size_t end = outline_partner(outline, index + 1);
    size_t before = outline_is(outline, index - 1, ".") ? index - 3 : index - 1;
    bool starts_statement = outline_at(outline, before)->kind == SCRIPT_END ||
                            outline_is_one_of(outline, before, SCRIPT_SIGN, "; { } )");
    return starts_statement && !outline_is(outline, index + 2, "{") &&
           end == outline_expression_end(outline, index + 2) && ends_expression(outline, end + 1);
}

/* Whether what ends at `index` is named a frame, or is an element that gets a page's address. */
static bool is_frame(const struct outline *outline, size_t index, size_t address)
{
    bool is_lookup = outline_is(outline, index, ")") && outline_at(outline, index - 1)->kind == SCRIPT_STRING;
    if (str_find_nocase(outline_at(outline, is_lookup ? index - 1 : index)->text, S("frame")) != STR_NONE)
        return true;
    str text = outline_at(outline, address)->text, extension = media_extension_of_name(str_next(&text, '?'));
    return str_is_one_of(extension, "html htm") || media_extension_is_document(extension) ||
           (is_lookup && (!extension.len || keyword_flags_of(extension) & KEYWORD_SCRIPT));
}

/* Where the address starts in frame.src = "..." or frame.attr("src", "..."); 0 if neither is at `index`. */
static size_t frame_source_at(const struct outline *outline, size_t index)
{
    size_t start = 0;
    if (outline_is(outline, index, "src") && outline_is(outline, index + 1, "="))
        start = index + 2;
    else if (outline_is_one_of(outline, index + 2, SCRIPT_STRING, "src") &&
             outline_is(outline, index + 3, ","))
        start = index + 4;
    return start && outline_is(outline, index - 1, ".") && is_frame(outline, index - 2, start) ? start : 0;
}

static void read_call(struct finder *finder, size_t index, struct script_address address)
{
    const struct outline *outline = finder->outline;
    size_t start = request_at(outline, index);
    address.use = USE_CONTENT;
    if (start && (outline_is(outline, index, "load") ||
                  (finder->writes_to_page && !script_discards_answer(outline, index))))
        add_expression(finder, start, address);
    else if (outline_is(outline, index, "setTimeout"))
        add_timer_code(finder, index + 1, address.timing);
    else if (!outline_is_one_of(outline, index, SCRIPT_WORD, "fetch ajax load get getJSON open import"))
        add_arguments(finder, index, address);
}

static void note_assignment(struct finder *finder, size_t index)
{
    const struct outline *outline = finder->outline;
    bool is_constant = outline_is(outline, index + 1, "=") && ends_expression(outline, index + 3) &&
                       outline->tokens.items[index].timing == TIMING_ALWAYS;
    if (!outline_is(outline, index - 1, "."))
        map_put(&finder->constants, outline_at(outline, index)->text)->value =
            is_constant ? (void *)outline_at(outline, index + 2) : NULL;
}

static void read_word(struct finder *finder, size_t index)
{
    const struct outline *outline = finder->outline;
    struct script_address address = {.timing = outline->tokens.items[index].timing};
    if (address.timing == TIMING_DEFERRED)
        return;
    size_t start = script_destination_at(outline, index, &address.use);
    if (!start && (start = frame_source_at(outline, index)))
        address.use = USE_CONTENT;
    if (start)
        add_expression(finder, start, address);
    else if (outline_is(outline, index + 1, "("))
        read_call(finder, index, address);
    else if (outline_is(outline, index + 1, "=") || outline_is(outline, index + 1, "+="))
        note_assignment(finder, index);
    else if (ends_expression(outline, index + 1) && outline_awaits_load(outline, index - 1))
        add_call(finder, index, address);
}

static void find_all(const struct outline *outline, script_address_list *addresses, bool is_nested)
{
    struct finder finder = {.outline = outline, .addresses = addresses, .is_nested = is_nested};
    finder.writes_to_page = script_writes_to_page(outline);
    for (size_t i = 0; i < outline->tokens.count && finder.count < MAX_ADDRESSES; i++)
        if (outline_at(outline, i)->kind == SCRIPT_WORD)
            read_word(&finder, i);
    map_release(&finder.constants);
}

void script_find_addresses(const struct outline *outline, script_address_list *addresses)
{
    find_all(outline, addresses, false);
}
