/* --help, the man page and the Markdown reference: the same sections, in three styles. */
#include "config/reference.h"

enum {
    HELP_WIDTH = 80,
    HELP_INDENT = 30,
};

struct style {
    void (*heading)(struct buf *out, const char *title);
    void (*entry)(struct buf *out, str term, str text);
    void (*example)(struct buf *out, const char *purpose, const char *command);
};

struct term {
    const char *term, *text;
};

#define SUMMARY "copy a site that is behind a login"

static const struct term examples[] = {
    {"hallpass -u alice https://wiki.example.org/",
     "Log in and mirror a wiki. Run it again to resume or update."},
    {"hallpass --browser --format warc,jsonl https://intranet.example.org/",
     "Log in through a browser, and keep an archive and the text."},
    {"hallpass login -u alice https://wiki.example.org/", "See why a login fails."},
    {"hallpass explain example.org/blog/ --root example.org/docs/", "See why a page is missing."},
};

static const struct term variables[] = {
    {"HALLPASS_PASSWORD", "The password for --user, where no option gives it."},
    {"HALLPASS_BEARER, HALLPASS_TOTP_SECRET", "Stand in for --bearer and --totp-secret."},
    {"HALLPASS_KEY_PASSWORD", "Stands in for --key-password."},
    {"HALLPASS_PUSH_KEY", "Stands in for --push-key."},
    {"http_proxy, https_proxy, ftp_proxy, all_proxy, no_proxy",
     "Choose a proxy, where no option or file does."},
};

static const struct term exit_codes[] = {
    {"0", "Finished. Gaps, broken links, forbidden pages, skipped URLs and a limit that was reached are no "
          "failures."},
    {"1", "Finished, but some URL failed, or nothing could be stored. For explain: refused."},
    {"2", "A bad option or configuration. Nothing was requested or changed."},
    {"3", "No login was possible, or a lost session could not be renewed. The same command resumes."},
    {"4", "A local fault, such as a full disk. The same command resumes."},
    {"5", "The site is not itself, as during maintenance. The copy is kept. The same command tries again."},
    {"130, 143", "Interrupted. The same command resumes."},
};

static void describe_choices(struct buf *out, const struct option *option)
{
    buf_add(out, option->kind == KIND_CHOICE ? S(" One of ") : S(" Any of "));
    for (str rest = str_of(option->choices); rest.len;) {
        buf_add(out, str_next_word(&rest));
        buf_add(out, rest.len ? S(", ") : S("."));
    }
}

static void add_option(struct buf *out, const struct style *style, const struct option *option)
{
    struct buf term = {0}, text = {0};
    if (option->letter)
        buf_printf(&term, "-%c, ", option->letter);
    buf_add(&term, str_of(option->long_form));
    if (option->argument)
        buf_printf(&term, " %s", option->argument);
    buf_add(&text, str_of(option->help));
    if (option->choices)
        describe_choices(&text, option);
    if (option->fallback)
        buf_printf(&text, " Default: %s.", option->fallback);
    if (option->variable)
        buf_printf(&text, " Also %s.", option->variable);
    if (option->traits & REPEATS)
        buf_add(&text, S(" Repeatable."));
    style->entry(out, buf_str(&term), buf_str(&text));
    buf_release(&term);
    buf_release(&text);
}

static void add_usage(struct buf *out, const struct style *style)
{
    style->heading(out, "Commands");
    struct buf term = {0};
    for (size_t i = 0; i < COMMAND_WORD_COUNT; i++) {
        term.len = 0;
        buf_printf(&term, "%s %s", command_words[i].name, command_words[i].operands);
        style->entry(out, buf_str(&term), str_of(command_words[i].help));
    }
    buf_release(&term);
    for (enum option_group group = 0; group < GROUP_COUNT; group++) {
        style->heading(out, group_titles[group]);
        OPTION_EACH (option)
            if (option->group == group && !(option->traits & FILE_ONLY))
                add_option(out, style, option);
    }
}

static void add_terms(struct buf *out, const struct style *style, const char *title, const struct term *terms,
                      size_t count)
{
    style->heading(out, title);
    for (size_t i = 0; i < count; i++)
        style->entry(out, str_of(terms[i].term), str_of(terms[i].text));
}

static void add_file_keys(struct buf *out, const struct style *style)
{
    struct buf text = {0};
    buf_add(&text, S("A list of entries that each cover one origin. Their keys: origin"));
    OPTION_EACH (option)
        if (option->traits & PER_SITE)
            buf_printf(&text, ", %s", option->name);
    buf_add_char(&text, '.');
    const struct term keys[] = {
        {options[OPTION_URLS].name, options[OPTION_URLS].help},
        {"sites", buf_cstr(&text)},
        {"OPTION", "Any long option, without its dashes. A relative path is found beside the file."},
    };
    add_terms(out, style, "Configuration file", keys, COUNT_OF(keys));
    buf_release(&text);
}

static void add_examples(struct buf *out, const struct style *style)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        style->example(out, examples[i].text, examples[i].term);
}

static void add_manual(struct buf *out, const struct style *style)
{
    add_usage(out, style);
    add_file_keys(out, style);
    add_terms(out, style, "Environment", variables, COUNT_OF(variables));
    add_terms(out, style, "Exit status", exit_codes, COUNT_OF(exit_codes));
}

static void help_heading(struct buf *out, const char *title)
{
    buf_printf(out, "\n%s:\n", title);
}

static void help_entry(struct buf *out, str term, str text)
{
    size_t line_start = out->len;
    buf_printf(out, "%*s%.*s ", str_starts(term, S("--")) ? 6 : 2, "", STR_ARG(term));
    bool is_first = true;
    for (str word; (word = str_next_word(&text)).len; is_first = false) {
        size_t column = out->len - line_start;
        if (is_first ? column >= HELP_INDENT : column + 1 + word.len >= HELP_WIDTH) {
            out->len -= is_first ? 1 : 0; /* the space after the term */
            buf_add_char(out, '\n');
            line_start = out->len;
            column = 0;
        }
        buf_printf(out, "%*s%.*s", column < HELP_INDENT ? (int)(HELP_INDENT - column) : 1, "", STR_ARG(word));
    }
    buf_add_char(out, '\n');
}

static void help_example(struct buf *out, const char *purpose, const char *command)
{
    buf_printf(out, "  # %s\n  %s\n", purpose, command);
}

void reference_help(struct buf *out)
{
    const struct style style = {help_heading, help_entry, help_example};
    buf_add(out, S("hallpass: " SUMMARY "\n\nUsage: hallpass [COMMAND] [URL...] [OPTION...]\n"));
    add_usage(out, &style);
    help_heading(out, "Examples");
    add_examples(out, &style);
}

static void add_roff(struct buf *out, str text)
{
    for (size_t i = 0; i < text.len; i++) {
        size_t special = str_find_char(S("\\-'~"), text.ptr[i]);
        static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ti"};
        buf_add(out, special == STR_NONE ? (str){text.ptr + i, 1} : str_of(escapes[special]));
    }
}

static void man_heading(struct buf *out, const char *title)
{
    buf_add(out, S(".SH \""));
    for (; *title; title++)
        buf_add_char(out, (char)(ascii_is_alpha(*title) ? *title & ~0x20 : *title));
    buf_add(out, S("\"\n"));
}

static void man_entry(struct buf *out, str term, str text)
{
    buf_add(out, S(".TP\n\\fB"));
    add_roff(out, term);
    buf_add(out, S("\\fR\n"));
    add_roff(out, text);
    buf_add_char(out, '\n');
}

static void man_example(struct buf *out, const char *purpose, const char *command)
{
    man_entry(out, str_of(command), str_of(purpose));
}

void reference_man(struct buf *out)
{
    const struct style style = {man_heading, man_entry, man_example};
    buf_add(out, S(".TH HALLPASS 1 \"\" \"hallpass " HALLPASS_VERSION "\" \"User Commands\"\n"
                   ".SH NAME\nhallpass \\- " SUMMARY "\n"
                   ".SH SYNOPSIS\n\\fBhallpass\\fR [\\fICOMMAND\\fR] [\\fIURL\\fR...] [\\fIOPTION\\fR...]\n"
                   ".SH DESCRIPTION\n"
                   "hallpass works out which kind of login a site wants, stays logged in, and leaves a copy\n"
                   "that browses from disk.\n"
                   "It skips links that would log out or change something.\n"
                   "Credentials go only to the origins of the start URLs, and to those that you name.\n"
                   ".PP\nA URL without a scheme means https.\nOptions and URLs may stand in any order.\n"));
    add_manual(out, &style);
    man_heading(out, "Examples");
    add_examples(out, &style);
}

static void markdown_heading(struct buf *out, const char *title)
{
    buf_printf(out, "\n## %s\n\n| Name | Meaning |\n|---|---|\n", title);
}

static void markdown_entry(struct buf *out, str term, str text)
{
    buf_printf(out, "| `%.*s` | ", STR_ARG(term));
    for (size_t i = 0; i < text.len; i++) {
        if (str_find_char(S("\\*|<~"), text.ptr[i]) != STR_NONE)
            buf_add_char(out, '\\');
        buf_add_char(out, text.ptr[i]);
    }
    buf_add(out, S(" |\n"));
}

static void markdown_example(struct buf *out, const char *purpose, const char *command)
{
    buf_printf(out, "\n%s\n\n    %s\n", purpose, command);
}

void reference_markdown(struct buf *out)
{
    const struct style style = {markdown_heading, markdown_entry, markdown_example};
    buf_add(out, S("# Commands and options\n\n    hallpass [COMMAND] [URL...] [OPTION...]\n\n"
                   "`hallpass reference markdown` prints this page.\n"));
    add_manual(out, &style);
    buf_add(out, S("\n## Examples\n"));
    add_examples(out, &style);
}
