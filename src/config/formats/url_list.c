#include "config/formats/url_list.h"

#include "base/utf8.h"
#include "keywords/keywords.h"
#include "keywords/words.h"
#include "model/media.h"

#define HEADER_WORDS "url urls uri link links address addresses page pages site sites website host seed seeds"

/* Text that is copied from pages and mail brings along spaces and marks that cannot be seen. */
static str visible_part(str text)
{
    static const str invisible[] = {S_INIT("\xC2\xA0"), S_INIT("\u200B"), S_INIT("\u200E"), S_INIT("\u200F"),
                                    S_INIT("\u202F"),   S_INIT("\u2060"), S_INIT("\u3000"), S_INIT("\uFEFF")};
    for (size_t length = STR_NONE; length != text.len;) {
        length = text.len;
        text = str_trim(text);
        for (size_t i = 0; i < COUNT_OF(invisible); i++)
            if (!str_take(&text, invisible[i]) && str_ends(text, invisible[i]))
                text.len -= invisible[i].len;
    }
    return text;
}

/* Takes a cell and its separator. A quoted one keeps its quotes. */
static str take_cell(str *rest, char separator)
{
    bool is_quoted = str_starts(visible_part(str_head(*rest, 8)), S("\"")), is_open = false;
    size_t length = 0;
    for (; length < rest->len; length++) {
        char c = rest->ptr[length];
        if (is_quoted && c == '"')
            is_open = !is_open;
        else if (!is_open && (c == '\t' || c == separator))
            break;
    }
    str cell = visible_part(str_head(*rest, length));
    *rest = str_skip(*rest, length + 1);
    return cell;
}

static str unquoted(str cell)
{
    bool is_quoted = cell.len >= 2 && cell.ptr[0] == '"' && str_ends(cell, S("\""));
    return is_quoted ? visible_part((str){cell.ptr + 1, cell.len - 2}) : cell;
}

/* A host's name, with or without a scheme. A bare word may as well be a heading. */
static bool is_address(str cell)
{
    str host = str_next(&(str){cell.ptr, cell.len}, '/');
    for (size_t i = 0; i < host.len; i++)
        if (ascii_is_among(host.ptr[i], " ,;\""))
            return false;
    return host.len < cell.len || str_find_char(host, '.') != STR_NONE ||
           str_find_char(host, ':') != STR_NONE;
}

enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_SUSPECT, /* https://example.org/a,b */
    EVIDENCE_SURE,
};

static enum evidence separator_evidence(str line, char separator)
{
    str rest = line, first = take_cell(&rest, separator);
    if (rest.ptr == line.ptr || rest.ptr[-1] != separator || first.len == line.len)
        return EVIDENCE_NONE;
    bool ends_in_host = str_find_char(str_skip(first, scheme_prefix(first).len), '/') == STR_NONE &&
                        str_find_char(rest, '@') == STR_NONE;
    rest = str_next(&rest, '\t');
    if (!is_address(first) || ends_in_host || !rest.len || ascii_is_among(rest.ptr[0], " \",;") ||
        scheme_prefix(rest).len)
        return EVIDENCE_SURE;
    return str_find_char(rest, '=') == STR_NONE ? EVIDENCE_SUSPECT : EVIDENCE_NONE;
}

/* A spreadsheet gives every row the separator. A title above the table may lack it. */
static enum evidence table_evidence(struct source source, char separator)
{
    enum evidence most = EVIDENCE_NONE;
    struct source_location location;
    for (str line; source_next_entry(&source, &line, &location);) {
        if (str_find_char(line, separator) == STR_NONE &&
            (is_address(line) || str_find(line, S("://")) != STR_NONE))
            return EVIDENCE_NONE;
        most = MAX(most, separator_evidence(line, separator));
    }
    return most;
}

struct row {
    str url;
    size_t cells, urls; /* those that are not empty, and those with a scheme */
    bool has_open_quote;
};

static struct row row_of(str line, char separator)
{
    struct row row = {0};
    while (line.len) {
        str cell = unquoted(take_cell(&line, separator));
        bool has_scheme = scheme_prefix(cell).len;
        if (cell.len && (!row.cells++ || (has_scheme && !row.urls)))
            row.url = cell;
        if (has_scheme)
            row.urls++;
        row.has_open_quote =
            row.has_open_quote || (str_starts(cell, S("\"")) && !str_starts(cell, S("\"\"")));
    }
    return row;
}

struct url_list url_list_of(struct source source)
{
    struct url_list list = {.source = source};
    for (const char *separator = ";,"; *separator && !list.separator; separator++) {
        enum evidence evidence = table_evidence(source, *separator);
        if (evidence)
            *(evidence == EVIDENCE_SURE ? &list.separator : &list.suspect) = *separator;
    }
    struct source_location location;
    for (str line; !list.has_addresses && source_next_entry(&source, &line, &location);)
        list.has_addresses = is_address(row_of(line, list.separator).url);
    return list;
}

static bool mentions_one_of(str text, const char *words)
{
    for (str word; (word = word_next(&text)).len;)
        if (str_is_one_of(word, words))
            return true;
    return false;
}

static bool is_heading(const struct url_list *list, const struct row *row, str line)
{
    if (!list->has_addresses)
        return row->cells > 1 ? mentions_one_of(line, "url urls") : str_is_one_of(row->url, "url urls");
    if (str_starts_nocase(line, S("sep=")) ||
        (list->separator && str_find_char(line, list->separator) != STR_NONE))
        return true;
    return mentions_one_of(row->url, HEADER_WORDS) || row->cells > 1 ||
           str_find_char(row->url, ' ') != STR_NONE;
}

static bool ends_in_extension(str text)
{
    str extension = media_extension_of_name(text);
    return media_is_extension(extension) || keyword_flags_of(extension) & KEYWORD_SCRIPT;
}

/* "/a.html Handbook" may be an address and its title. "/Annual report.pdf" and "/My files/" are one address.
 */
static bool may_have_title(str url)
{
    size_t space = MIN(str_find_char(url, ' '), str_find(url, S("\xC2\xA0")));
    if (space == STR_NONE)
        return false;
    str before = str_head(url, space), path = str_skip(before, scheme_prefix(before).len);
    bool may_go_on =
        str_find_char(path, '/') != STR_NONE && !str_ends(path, S("/")) && !ends_in_extension(before);
    return !may_go_on || !(ends_in_extension(url) || str_ends(url, S("/")));
}

/* NULL if the row's URL can be trusted. */
static const char *doubt_about(const struct url_list *list, const struct row *row, str line)
{
    if (row->urls > 1 || str_find_nocase(row->url, S(" http://")) != STR_NONE ||
        str_find_nocase(row->url, S(" https://")) != STR_NONE)
        return "this line has several URLs, or words before its URL; write one URL a line";
    if (row->has_open_quote)
        return "a quote in this line is not closed; take line breaks out of the cells";
    if (!utf8_is_valid(row->url))
        return "this URL is not UTF-8; save the file as UTF-8";
    if (list->has_addresses && !is_address(row->url) && str_find_char(row->url, ',') == STR_NONE)
        return "this line has no URL; remove it, or write a host's name as https://NAME/";
    if (row->cells == 1 && !str_starts(line, S("\"")) && may_have_title(row->url))
        return "a space here may end the URL; remove what follows it, or write the space as %20";
    bool may_have_cells = list->suspect || separator_evidence(line, ',') == EVIDENCE_SURE ||
                          separator_evidence(line, ';') == EVIDENCE_SURE;
    return may_have_cells && !list->separator && !str_starts(line, S("\""))
               ? "a ',' or ';' here may start another column; keep only the column of URLs, or put each URL "
                 "in double quotes"
               : NULL;
}

bool url_list_next(struct loader *loader, struct url_list *list, str *url, struct source_location *location)
{
    *url = S("");
    for (str line; source_next_entry(&list->source, &line, location);) {
        struct row row = row_of(line, list->separator);
        if (!row.cells || row.url.ptr[0] == '#')
            continue;
        bool has_url = is_address(row.url) || str_find(line, S("://")) != STR_NONE;
        if (!list->is_past_header && !has_url && is_heading(list, &row, line))
            continue;
        list->is_past_header = true;
        *url = row.url = visible_part(str_head(row.url, str_find(row.url, S(" # "))));
        const char *doubt = doubt_about(list, &row, line);
        return !doubt || refuse_at(loader, *location, "%s", doubt);
    }
    return true;
}
