#include "config/options.h"

enum {
    MAX_COMPARED = 40
};

const struct option options[OPTION_COUNT] = {
#define OPTION(id_, group_, name_, kind_, argument_, ...) \
    {.id = OPTION_##id_, \
     .group = GROUP_##group_, \
     .name = (name_), \
     .long_form = "--" name_, \
     .kind = KIND_##kind_, \
     .argument = (argument_), \
     .help = __VA_ARGS__},
#include "config/option_table.def"
#undef OPTION
};

const char *const group_titles[GROUP_COUNT] = {
    [GROUP_GENERAL] = "General",
    [GROUP_OUTPUT] = "Output",
    [GROUP_CREDENTIALS] = "Credentials",
    [GROUP_LOGIN] = "Form login",
    [GROUP_BROWSER] = "Browser",
    [GROUP_SCOPE] = "Scope",
    [GROUP_NETWORK] = "Pace, limits and network",
    [GROUP_OLDER_TOOLS] = "Webmirror, Nutch and Harvest",
    [GROUP_MACHINES] = "Several machines",
    [GROUP_REPORTS] = "Explain and status",
};

const struct command_word command_words[COMMAND_WORD_COUNT] = {
    {"crawl", "URL...",
     "Crawl; the word may be left out. The same command again resumes an unfinished crawl, or updates a "
     "finished one.",
     COMMAND_CRAWL},
    {"preview", "URL...",
     "Log in, sample each shape of address that is safe, show them as `routes` does, and keep nothing.",
     COMMAND_PREVIEW},
    {"login", "URL", "Log in only, and show each step and why it worked or failed.", COMMAND_LOGIN},
    {"explain", "URL --root START",
     "Name the rule that admits or refuses URL, and the credentials that it would get. Sends nothing.",
     COMMAND_EXPLAIN},
    {"status", "DIR", "Show counts and progress, also while a crawl runs.", COMMAND_STATUS},
    {"list", "DIR", "Print a line of JSON for each known URL.", COMMAND_LIST},
    {"routes", "DIR", "Show the shapes of address that the crawl met, and what became of each.",
     COMMAND_ROUTES},
    {"search", "DIR QUERY", "Find words and quoted phrases in a crawl that was made with --format search.",
     COMMAND_SEARCH},
    {"reference", "FORMAT", "Print the manual (man, markdown) or a shell's completions (bash, zsh, fish).",
     COMMAND_PRINT},
};

const struct option *option_named(str name)
{
    OPTION_EACH (option)
        if (str_eq(name, str_of(option->name)))
            return option;
    return NULL;
}

const struct option *option_with_letter(char letter)
{
    OPTION_EACH (option)
        if (option->letter == letter)
            return option;
    return NULL;
}

/* Letters inserted, dropped, changed or swapped, in any case. */
static size_t edit_distance(str a, str b)
{
    size_t cost[MAX_COMPARED + 1][MAX_COMPARED + 1];
    for (size_t i = 0; i <= a.len; i++) {
        for (size_t j = 0; j <= b.len; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differs = ascii_lower(a.ptr[i - 1]) != ascii_lower(b.ptr[j - 1]);
            size_t best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
            bool swapped = i > 1 && j > 1 && a.ptr[i - 1] == b.ptr[j - 2] && a.ptr[i - 2] == b.ptr[j - 1];
            cost[i][j] = swapped ? MIN(best, cost[i - 2][j - 2] + 1) : best;
        }
    }
    return cost[a.len][b.len];
}

void suggestion_offer(struct suggestion *suggestion, str name)
{
    str typed = str_head(suggestion->typed, MAX_COMPARED);
    size_t distance = edit_distance(typed, str_head(name, MAX_COMPARED));
    bool shares_start =
        MIN(typed.len, name.len) >= 3 && (str_starts_nocase(name, typed) || str_starts_nocase(typed, name));
    if (shares_start)
        distance = MIN(distance, 3);
    else if (distance > (typed.len + 1) / 3)
        return;
    if (!suggestion->nearest.len || distance < suggestion->distance) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
}

void suggestion_offer_all(struct suggestion *suggestion, const char *names)
{
    for (str rest = str_of(names); rest.len;)
        suggestion_offer(suggestion, str_next_word(&rest));
}

void suggestion_offer_options(struct suggestion *suggestion, unsigned unwanted)
{
    OPTION_EACH (option)
        if (!(option->traits & unwanted))
            suggestion_offer(suggestion, str_of(option->name));
}
