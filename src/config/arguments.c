#include "config/arguments.h"

#include "config/hints.h"

struct words {
    char **next, **end;
};

static void wipe_userinfo(char *url)
{
    str text = str_of(url);
    size_t start = scheme_prefix(text).len;
    size_t end = str_find_last(text, '@');
    if (end != STR_NONE && end > start)
        memset(url + start, '*', end - start);
}

static bool set_from(struct loader *loader, const struct option *option, char *text)
{
    struct written written = {LAYER_COMMAND_LINE, {0}, option->long_form, str_of(text ? text : "true")};
    bool ok = values_set(loader, &loader->values, option->id, written);
    if (text && (option->traits & SECRET))
        memset(text, '*', written.text.len);
    else if (text && (option->traits & TAKES_USERINFO))
        wipe_userinfo(text);
    return ok;
}

/* `attached` is the value in the option's own word, or NULL. */
static bool read_value(struct loader *loader, const struct option *option, char *attached,
                       struct words *words)
{
    if (attached || option->kind == KIND_FLAG)
        return set_from(loader, option, attached);
    str next = str_of(words->next < words->end ? *words->next : NULL);
    if (words->next == words->end || (str_take(&next, S("--")) && option_named(next)))
        return refuse(loader, "%s needs a value: %s %s", option->long_form, option->long_form,
                      option->argument);
    return set_from(loader, option, *words->next++);
}

static bool refuse_unknown(struct loader *loader, const char *dashes, str name)
{
    const char *word = arena_printf(loader->arena, "%s%.*s", dashes, STR_ARG(name));
    const char *hint = hint_for_option(loader, str_of(word));
    if (hint)
        return refuse(loader, "unknown option %s; %s", word, hint);
    struct suggestion suggestion = {.typed = name};
    suggestion_offer_options(&suggestion, FILE_ONLY);
    if (!suggestion.nearest.len)
        return refuse(loader, "unknown option %s; see hallpass --help", word);
    return refuse(loader, "unknown option %s; did you mean --%.*s?", word, STR_ARG(suggestion.nearest));
}

/* Up to where a value, which may be a secret, could start. */
static str name_in(const char *word)
{
    return (str){word, strcspn(word, "=: ")};
}

static bool read_long(struct loader *loader, char *word, struct words *words)
{
    str name = name_in(word);
    const struct option *option = option_named(name);
    if (!option || (option->traits & FILE_ONLY))
        return refuse_unknown(loader, "--", name);
    if (word[name.len] && word[name.len] != '=')
        return refuse(loader, "write %s=VALUE, or the value as a word of its own", option->long_form);
    return read_value(loader, option, word[name.len] ? word + name.len + 1 : NULL, words);
}

static bool read_letters(struct loader *loader, char *letters, struct words *words)
{
    if (option_named(name_in(letters))) /* "-user" must not mean the user "ser" */
        return refuse_unknown(loader, "-", name_in(letters));
    for (; *letters; letters++) {
        const struct option *option = option_with_letter(*letters);
        if (!option)
            return refuse_unknown(loader, "-", (str){letters, 1});
        if (option->kind != KIND_FLAG)
            return read_value(loader, option, letters[1] ? letters + (letters[1] == '=' ? 2 : 1) : NULL,
                              words);
        if (!set_from(loader, option, NULL))
            return false;
    }
    return true;
}

static bool is_bare_word(str operand)
{
    return !strpbrk(operand.ptr, ".:/@");
}

/* The first operand is the command, if it is one. */
static bool find_command(struct loader *loader, struct arguments *arguments)
{
    arguments->command = &command_words[0];
    if (!arguments->operands.count)
        return true;
    str word = arguments->operands.items[0];
    if (str_eq(word, S("help")))
        return set_from(loader, &options[OPTION_HELP], NULL);
    if (str_eq(word, S("version")))
        return set_from(loader, &options[OPTION_VERSION], NULL);
    struct suggestion suggestion = {.typed = word};
    for (const struct command_word *known = command_words; known < command_words + COMMAND_WORD_COUNT;
         known++) {
        if (str_eq(word, str_of(known->name))) {
            arguments->command = known;
            arguments->operands.items++;
            arguments->operands.count--;
            return true;
        }
        suggestion_offer(&suggestion, str_of(known->name));
    }
    if (!suggestion.nearest.len || !is_bare_word(word))
        return true;
    return refuse(loader, "unknown command '%s'%s For a host of that name, write https://%s/", word.ptr,
                  advice_from(loader, &suggestion, ""), word.ptr);
}

static bool check_options_fit(struct loader *loader, enum command command)
{
    OPTION_EACH (option) {
        if (!values_get(&loader->values, option->id))
            continue;
        if ((option->traits & EXPLAIN_ONLY) && command != COMMAND_EXPLAIN)
            return refuse(loader, "%s belongs to hallpass explain; leave it out here", option->long_form);
        if ((option->traits & SEARCH_ONLY) && command != COMMAND_SEARCH)
            return refuse(loader, "%s belongs to hallpass search; leave it out here", option->long_form);
        if ((option->traits & STATUS_ONLY) && !command_reads_state(command))
            return refuse(loader, "%s belongs to hallpass status; leave it out here", option->long_form);
    }
    return true;
}

/* As a host, a stray word would be looked up and get the credentials. It may be a password, so it is not
 * shown. */
static bool check_no_stray_word(struct loader *loader, const struct arguments *arguments)
{
    if (arguments->operands.count < 2 || command_reads_state(arguments->command->command))
        return true;
    VEC_EACH (operand, &arguments->operands)
        if (operand->len && is_bare_word(*operand))
            return refuse(
                loader, "a word among the URLs is no URL; for a password use --password-file, for the output "
                        "folder -o, and for a host without a dot write https://HOST/");
    return true;
}

bool arguments_read(struct loader *loader, int argc, char **argv, struct arguments *arguments)
{
    struct words words = {argv + 1, argv + argc};
    for (bool options_ended = false; words.next < words.end;) {
        char *word = *words.next++;
        if (options_ended || word[0] != '-' || !word[1]) {
            VEC_PUSH_IN(loader->arena, &arguments->operands, arena_str(loader->arena, str_of(word)));
            wipe_userinfo(word);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (!(word[1] == '-' ? read_long(loader, word + 2, &words)
                                    : read_letters(loader, word + 1, &words))) {
            return false;
        }
    }
    return find_command(loader, arguments) && check_options_fit(loader, arguments->command->command) &&
           check_no_stray_word(loader, arguments);
}
