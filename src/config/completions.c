/* Completions for bash, zsh and fish. */
#include "config/reference.h"

static bool takes_path(const struct option *option)
{
    return option->kind == KIND_PATH || option->kind == KIND_READABLE_FILE || option->kind == KIND_PROGRAM;
}

/* The help's first clause, without the characters that either shell would read as syntax. */
static void add_summary(struct buf *out, const char *help)
{
    str text = str_head(str_of(help), MIN(str_find(str_of(help), S(". ")), strlen(help) - 1));
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == ':')
            buf_add_char(out, ',');
        else if (text.ptr[i] == '\'')
            buf_add(out, S("'\\''"));
        else if (str_find_char(S("[]\\\""), text.ptr[i]) == STR_NONE)
            buf_add_char(out, text.ptr[i]);
    }
}

static void add_command_names(struct buf *out)
{
    for (size_t i = 0; i < COMMAND_WORD_COUNT; i++)
        buf_printf(out, "%s%s", i ? " " : "", command_words[i].name);
}

static void add_bash_case(struct buf *out, const struct option *option)
{
    buf_printf(out, "    %s", option->long_form);
    if (option->letter)
        buf_printf(out, " | -%c", option->letter);
    if (option->choices)
        buf_printf(out, ") words='%s' ;;\n", option->choices);
    else
        buf_add(out, takes_path(option) ? S(") compopt -o default ;;\n") : S(") ;;\n"));
}

void reference_bash(struct buf *out)
{
    buf_add(out, S("# shellcheck shell=bash\n_hallpass() {\n"
                   "    local word=${COMP_WORDS[COMP_CWORD]} words=\n"
                   "    case ${COMP_WORDS[COMP_CWORD - 1]} in\n"));
    OPTION_EACH (option)
        if (option->argument && !(option->traits & FILE_ONLY))
            add_bash_case(out, option);
    buf_add(out, S("    reference) words='" REFERENCE_FORMATS "' ;;\n"
                   "    status | list | routes) compopt -o dirnames ;;\n"
                   "    *)\n        ((COMP_CWORD == 1)) && words='"));
    add_command_names(out);
    buf_add(out, S("'\n        [[ $word == -* ]] && words='"));
    OPTION_EACH (option)
        if (!(option->traits & FILE_ONLY))
            buf_printf(out, " %s", option->long_form);
    buf_add(out, S("'\n        ;;\n    esac\n"
                   "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                   "}\ncomplete -F _hallpass hallpass\n"));
}

static void add_zsh_option(struct buf *out, const struct option *option, const char *spelling,
                           const char *joiner)
{
    buf_printf(out, "    '%s%s%s[", option->traits & REPEATS ? "*" : "", spelling,
               option->argument ? joiner : "");
    add_summary(out, option->help);
    buf_add_char(out, ']');
    if (option->choices)
        buf_printf(out, ":value:%s%s%s", option->kind == KIND_CHOICE ? "(" : "_sequence compadd - ",
                   option->choices, option->kind == KIND_CHOICE ? ")" : "");
    else if (option->argument)
        buf_add(out, takes_path(option) ? S(":file:_files") : S(":value: "));
    buf_add(out, S("' \\\n"));
}

void reference_zsh(struct buf *out)
{
    buf_add(out, S("#compdef hallpass\n\nlocal operand=_urls\ncase $words[2] in\n"
                   "status | list | routes) operand='_files -/' ;;\n"
                   "reference) operand='(" REFERENCE_FORMATS ")' ;;\n"
                   "esac\n\n_arguments -s -S \\\n"));
    OPTION_EACH (option) {
        if (!(option->traits & FILE_ONLY))
            add_zsh_option(out, option, option->long_form, "=");
        if (option->letter)
            add_zsh_option(out, option, (char[]){'-', option->letter, '\0'}, "+");
    }
    buf_add(out, S("    '1:command or URL:("));
    add_command_names(out);
    buf_add(out, S(")' \\\n    \"*:operand:$operand\"\n"));
}

static void add_fish_option(struct buf *out, const struct option *option)
{
    buf_printf(out, "complete -c hallpass -l %s", option->name);
    if (option->letter)
        buf_printf(out, " -s %c", option->letter);
    if (option->argument)
        buf_add(out, takes_path(option) ? S(" -r -F") : S(" -x"));
    if (option->choices)
        buf_printf(out, " -a '%s'", option->choices);
    buf_add(out, S(" -d '"));
    add_summary(out, option->help);
    buf_add(out, S("'\n"));
}

void reference_fish(struct buf *out)
{
    buf_add(out, S("complete -c hallpass -f\n"
                   "complete -c hallpass -n '__fish_seen_subcommand_from status list routes' -a "
                   "'(__fish_complete_directories)'\n"
                   "complete -c hallpass -n '__fish_seen_subcommand_from reference' -a '" REFERENCE_FORMATS
                   "'\n"));
    for (size_t i = 0; i < COMMAND_WORD_COUNT; i++) {
        buf_printf(out, "complete -c hallpass -n __fish_use_subcommand -a %s -d '", command_words[i].name);
        add_summary(out, command_words[i].help);
        buf_add(out, S("'\n"));
    }
    OPTION_EACH (option)
        if (!(option->traits & FILE_ONLY))
            add_fish_option(out, option);
}
