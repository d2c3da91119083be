#include "config/formats/curl.h"

#include "base/utf8.h"
#include "config/roots.h"
#include "config/source.h"

#define OPTIONS_WITH_VALUES \
    "--header --cookie --user-agent --user --url --request --referer --data --data-raw --data-binary " \
    "--data-urlencode --data-ascii --form --json --proxy --output --max-time"
#define LETTERS_WITH_VALUES "HbAuXedFxom"

/* These describe one request or one connection, and would be wrong for a whole crawl. */
#define HEADERS_OF_ONE_REQUEST \
    "Accept Accept-Encoding Range Host Connection Keep-Alive TE Transfer-Encoding Upgrade Expect Referer " \
    "Origin Priority Alt-Used Cache-Control Pragma Purpose X-Requested-With X-PJAX Turbo-Frame HX-Request " \
    "authority method path scheme"

struct copied_request {
    struct written url;
    VEC(struct written) headers;
    struct written user;
};

static uint32_t take_digits(str *rest, int base, size_t most)
{
    uint32_t number = 0;
    for (int digit; most-- && rest->len && (digit = ascii_hex_value(rest->ptr[0])) >= 0 && digit < base;) {
        number = number * base + digit;
        *rest = str_skip(*rest, 1);
    }
    return number;
}

/* After a backslash in $'...'. */
static void add_c_escape(struct buf *word, struct source *source)
{
    str *rest = &source->rest;
    size_t control = rest->len ? str_find_char(S("nrt"), rest->ptr[0]) : STR_NONE;
    if (str_take(rest, S("x"))) {
        buf_add_char(word, (char)take_digits(rest, 16, 2));
    } else if (str_take(rest, S("u"))) {
        utf8_add(word, take_digits(rest, 16, 4));
    } else if (rest->len && rest->ptr[0] >= '0' && rest->ptr[0] <= '7') {
        buf_add_char(word, (char)take_digits(rest, 8, 3));
    } else if (control != STR_NONE) {
        source_take(source, 1);
        buf_add_char(word, "\n\r\t"[control]);
    } else {
        buf_add(word, source_take(source, 1));
    }
}

/* From after the opening quote, which is ', " or $ for $'. False if it is never closed. */
static bool add_quoted(struct buf *word, struct source *source, char quote)
{
    str closing = quote == '"' ? S("\"") : S("'");
    while (source->rest.len) {
        if (str_take(&source->rest, closing))
            return true;
        if (quote == '$' && str_take(&source->rest, S("\\"))) {
            add_c_escape(word, source);
            continue;
        }
        if (quote == '"' && source->rest.ptr[0] == '\\' && source->rest.len > 1 &&
            str_find_char(S("\"\\$`"), source->rest.ptr[1]) != STR_NONE)
            source_take(source, 1);
        buf_add(word, source_take(source, 1));
    }
    return false;
}

static void skip_gaps(struct source *source)
{
    for (source_skip_space(source); source->rest.len; source_skip_space(source)) {
        str rest = source->rest;
        if (str_eq(str_next_word(&rest), S("\\")))
            source_take(source, 1);
        else if (source->rest.ptr[0] == '#')
            source_take(source, str_find_char(source->rest, '\n'));
        else
            return;
    }
}

/* The word's text has no `ptr` at the end of the file. */
static bool take_word(struct loader *loader, struct source *source, struct written *word)
{
    skip_gaps(source);
    *word = (struct written){.layer = LAYER_IMPORTED, .location = source->location, .name = "curl"};
    if (!source->rest.len)
        return true;
    struct buf text = {0};
    bool closed = true;
    while (source->rest.len && !ascii_is_space(source->rest.ptr[0]) && !str_starts(source->rest, S("\\\n"))) {
        char c = source_take(source, 1).ptr[0];
        if (c == '\'' || c == '"' || (c == '$' && str_take(&source->rest, S("'"))))
            closed = add_quoted(&text, source, c);
        else
            buf_add(&text, c == '\\' ? source_take(source, 1) : (str){&c, 1});
    }
    word->text = arena_str(loader->arena, buf_str(&text));
    buf_release(&text);
    return closed ||
           refuse_at(loader, word->location, "a quote is never closed; copy the whole request again");
}

/* cmd drops each caret and keeps what follows. What is left is quoted as in bash's double quotes. */
static str without_carets(struct arena *arena, str text)
{
    char *plain = arena_alloc(arena, text.len);
    size_t length = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '^' && i + 1 < text.len)
            i++;
        plain[length++] = text.ptr[i];
    }
    return (str){plain, length};
}

static bool is_for_cmd(str text)
{
    size_t quote = strcspn(text.ptr, "'\"");
    return quote < text.len && text.ptr[quote] == '"' &&
           (str_find(text, S("^\"")) != STR_NONE || str_find(text, S(" ^\n")) != STR_NONE);
}

static void note_option(struct loader *loader, struct copied_request *request, str name, struct written value)
{
    const char *header = NULL;
    if (str_eq(name, S("-H")) || str_eq(name, S("--header")))
        header = "";
    else if (str_eq(name, S("-b")) || str_eq(name, S("--cookie")))
        header = "Cookie: ";
    else if (str_eq(name, S("-A")) || str_eq(name, S("--user-agent")))
        header = "User-Agent: ";
    else if (str_eq(name, S("-u")) || str_eq(name, S("--user")))
        request->user = value;
    else if (str_eq(name, S("--url")))
        request->url = value;
    if (header) {
        value.text = str_of(arena_printf(loader->arena, "%s%.*s", header, STR_ARG(value.text)));
        VEC_PUSH_IN(loader->arena, &request->headers, value);
    }
}

static bool read_option(struct loader *loader, struct source *source, struct written word,
                        struct copied_request *request)
{
    bool is_long = str_starts(word.text, S("--"));
    str name = is_long ? word.text : str_head(word.text, 2);
    if (is_long ? !str_is_one_of(name, OPTIONS_WITH_VALUES)
                : str_find_char(S(LETTERS_WITH_VALUES), name.ptr[1]) == STR_NONE)
        return true;
    struct written value = word;
    value.text = str_skip(word.text, name.len);
    if (!value.text.len && !take_word(loader, source, &value))
        return false;
    if (!value.text.ptr)
        return refuse_at(loader, word.location, "%.*s has no value; copy the whole request again",
                         STR_ARG(name));
    note_option(loader, request, name, value);
    return true;
}

/* Of several commands, the first counts. */
static bool parse(struct loader *loader, struct source *source, struct copied_request *request)
{
    struct written word;
    if (!take_word(loader, source, &word))
        return false;
    struct source_location start = word.location;
    if (!str_is_one_of(word.text, "curl curl.exe"))
        return refuse_at(
            loader, start,
            "this does not start with 'curl'; in the browser's network panel, choose \"Copy as cURL\"");
    while (take_word(loader, source, &word)) {
        if (!word.text.ptr || str_is_one_of(word.text, "; & && | curl curl.exe"))
            return request->url.text.len ||
                   refuse_at(loader, start, "the command has no URL; copy the whole request again");
        if (str_starts(word.text, S("-"))) {
            if (!read_option(loader, source, word, request))
                return false;
        } else if (request->url.text.len) {
            return refuse_at(loader, word.location,
                             "expected an option here; copy the request again, and change nothing");
        } else {
            request->url = word;
        }
    }
    return false;
}

/* `text` is the whole header. Chrome writes an empty one as "name;", and HTTP/2's own start with a colon. */
static bool is_wanted(str text, const struct value_list *own)
{
    str name = str_trim(str_head(text, str_find_char(text, ':')));
    if (name.len == text.len || !name.len || str_is_one_of(name, HEADERS_OF_ONE_REQUEST) ||
        str_starts_nocase(name, S("If-")) || str_starts_nocase(name, S("Content-")) ||
        str_starts_nocase(name, S("Sec-")) || str_starts_nocase(name, S("Proxy-")))
        return false;
    VEC_EACH (header, &own->all)
        if (str_eq_nocase(header->name, name) && !str_eq_nocase(name, S("Cookie")))
            return false;
    return true;
}

/* The user's own headers come last, so that their cookies replace the copied ones. */
static bool add_headers(struct loader *loader, struct values *values, const struct copied_request *request,
                        const struct url *url)
{
    struct value_list own = values->of[OPTION_HEADER], *merged = &values->of[OPTION_HEADER];
    *merged = (struct value_list){0};
    VEC_EACH (written, &request->headers) {
        struct value header;
        if (!is_wanted(written->text, &own))
            continue;
        if (!value_parse(loader, OPTION_HEADER, *written, &header))
            return false;
        header.url = *url;
        struct written agent = {LAYER_IMPORTED, written->location, "User-Agent", header.content};
        if (values != &loader->values || !str_eq_nocase(header.name, S("User-Agent")))
            VEC_PUSH_IN(loader->arena, &merged->all, header);
        else if (!values_set(loader, values, OPTION_USER_AGENT, agent))
            return false;
    }
    VEC_EACH (header, &own.all)
        VEC_PUSH_IN(loader->arena, &merged->all, *header);
    return true;
}

bool curl_read(struct loader *loader, struct values *values)
{
    const struct value *file = values_get(values, OPTION_FROM_CURL);
    if (!file)
        return true;
    struct source source;
    if (!source_open(loader, file->written.text.ptr, &file->written, &source))
        return false;
    if (is_for_cmd(source.rest))
        source.rest = without_carets(loader->arena, source.rest);
    struct copied_request request = {0};
    struct value url;
    if (!parse(loader, &source, &request) || !value_parse(loader, OPTION_URLS, request.url, &url) ||
        !add_headers(loader, values, &request, &url.url))
        return false;
    if (request.user.text.len && !values_set(loader, values, OPTION_USER, request.user))
        return false;
    return values != &loader->values || loader->settings->scope.roots.count ||
           roots_add(loader, request.url, SHARED_CHAIN);
}
