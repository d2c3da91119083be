#include "config/hints.h"

#define MARKDOWN_ADVICE "--format jsonl writes each page as Markdown into pages.jsonl"

static const struct {
    const char *words, *advice;
} wget_options[] = {
    {"-m --mirror -r --recursive -k --convert-links -p --page-requisites -E --adjust-extension --no-parent",
     "a whole mirror with its assets and working links is the default, so leave it out"},
    {"--continue -N --timestamping --no-clobber",
     "the same command again resumes or updates, so leave it out"},
    {"-P --directory-prefix -O --output-document", "-o DIR names the output folder"},
    {"-l --level", "--depth N limits the depth, and the start URL is 1"},
    {"-w --wait", "--delay SECONDS waits between requests"},
    {"-t --tries", "--retries N counts the tries after the first"},
    {"-A --accept --accept-regex -I --include-directories", "--include REGEX chooses pages by their URL"},
    {"-R --reject --reject-regex -X --exclude-directories", "--exclude REGEX leaves URLs out"},
    {"--span-hosts -D --domains", "--host ORIGIN adds a site"},
    {"--load-cookies", "--cookies FILE reads them"},
    {"--no-check-certificate", "--cacert FILE trusts an authority, and --insecure checks nothing"},
    {"--warc-file", "--format warc writes an archive"},
};

/* Letters differ by their case. */
static bool is_among(str word, const char *words)
{
    for (str rest = str_of(words); rest.len;)
        if (str_eq(word, str_next_word(&rest)))
            return true;
    return false;
}

static bool means_markdown(str word)
{
    return str_is_one_of(word, "markdown md text txt");
}

const char *hint_for_option(struct loader *loader, str word)
{
    for (size_t i = 0; i < COUNT_OF(wget_options); i++)
        if (is_among(word, wget_options[i].words))
            return wget_options[i].advice;
    if (!str_take(&word, S("--")))
        return NULL;
    if (is_among(word, options[OPTION_FORMAT].choices))
        return arena_printf(loader->arena, "did you mean --format %.*s?", STR_ARG(word));
    return means_markdown(word) ? MARKDOWN_ADVICE : NULL;
}

const char *hint_for_choice(struct loader *loader, const struct option *option, str word)
{
    if (option->id == OPTION_FORMAT && means_markdown(word))
        return "; " MARKDOWN_ADVICE;
    struct suggestion suggestion = {.typed = word};
    suggestion_offer_all(&suggestion, option->choices);
    return advice_from(loader, &suggestion, "");
}

/* As in "colou*r" and "https*://". */
static bool may_repeat_letter(str pattern, size_t star)
{
    char next = pattern.ptr[star + 1];
    return ascii_is_alnum(pattern.ptr[star - 1]) && (ascii_is_alnum(next) || ascii_is_among(next, ":?"));
}

/* A star at the end does no harm, since a pattern may match anywhere. */
static bool is_glob(str pattern)
{
    bool has_wildcard = false;
    for (size_t i = 0; i < pattern.len; i++) {
        char c = pattern.ptr[i];
        if (ascii_is_among(c, "\\^$()[]{}+|") || (c == '*' && i && pattern.ptr[i - 1] == '.'))
            return false;
        if (c == '*')
            has_wildcard |= i == 0 || (i + 1 < pattern.len && !may_repeat_letter(pattern, i));
    }
    return has_wildcard;
}

static str regex_for_glob(struct arena *arena, str glob)
{
    struct buf regex = {0};
    bool ends_open = str_ends(glob, S("*"));
    while (glob.len) {
        str piece = str_next(&glob, '*');
        if (piece.len && regex.len)
            buf_add(&regex, S(".*"));
        for (size_t i = 0; i < piece.len; i++)
            buf_printf(&regex, "%s%c", ascii_is_among(piece.ptr[i], ".?") ? "\\" : "", piece.ptr[i]);
    }
    buf_add(&regex, !regex.len ? S(".") : ends_open ? S("") : S("$"));
    return arena_take_buf(arena, &regex);
}

bool check_is_no_glob(struct loader *loader, str pattern)
{
    return !is_glob(pattern) ||
           refuse(loader, "takes a regular expression, and '%.*s' is a shell's pattern; write '%.*s'",
                  STR_ARG(pattern), STR_ARG(regex_for_glob(loader->arena, pattern)));
}
