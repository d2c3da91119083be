/* The options and commands that exist, and how to find one by a name that may be mistyped. */
#pragma once

#include "config/config.h"

enum option_id {
#define OPTION(id, ...) OPTION_##id,
#include "config/option_table.def"
#undef OPTION
    OPTION_COUNT,
};

enum option_group {
    GROUP_GENERAL,
    GROUP_OUTPUT,
    GROUP_CREDENTIALS,
    GROUP_LOGIN,
    GROUP_BROWSER,
    GROUP_SCOPE,
    GROUP_NETWORK,
    GROUP_OLDER_TOOLS,
    GROUP_MACHINES,
    GROUP_REPORTS,
    GROUP_COUNT,
};

enum value_kind {
    KIND_FLAG,
    KIND_TEXT,
    KIND_LINE, /* text without control characters */
    KIND_NUMBER,
    KIND_SECONDS,
    KIND_SIZE,
    KIND_CHOICE,  /* the word's index among `choices` */
    KIND_CHOICES, /* a bit for each word */
    KIND_PATH,
    KIND_READABLE_FILE, /* one that a library opens later */
    KIND_PROGRAM,       /* a path, or a name to find on PATH */
    KIND_URL,
    KIND_WEB_URL, /* http or https */
    KIND_ORIGIN,
    KIND_REGEX,
    KIND_HEADER,
    KIND_FIELD,
    KIND_TOTP_KEY,
};

enum option_trait {
    REPEATS = 1 << 0,
    SECRET = 1 << 1,     /* never shown, and wiped from the process list */
    PER_SITE = 1 << 2,   /* it may stand under `sites` */
    SHARED = 1 << 3,     /* given at the top, it holds for every `sites` entry too */
    CREDENTIAL = 1 << 4, /* it is enough to log in with */
    TAKES_USERINFO = 1 << 5,
    TAKES_WILDCARD = 1 << 6,
    ABOVE_ZERO = 1 << 7,
    MAY_BE_EMPTY = 1 << 8,
    FILE_ONLY = 1 << 9,
    COMMAND_LINE_ONLY = 1 << 10,
    EXPLAIN_ONLY = 1 << 11,
    STATUS_ONLY = 1 << 12,
    SEARCH_ONLY = 1 << 13,
    MATCHES_URLS = 1 << 14, /* a regular expression, for which users often write a glob */
};

struct option {
    const char *name, *long_form; /* "depth" and "--depth" */
    const char *argument;         /* its value's name in the help; NULL for a flag */
    const char *help;
    const char *choices;  /* with spaces between */
    const char *fallback; /* the default, as a user would write it */
    const char *variable; /* in the environment, for when the option is not given */
    enum option_id id;
    enum option_group group;
    enum value_kind kind;
    unsigned traits;
    unsigned min, max; /* of a number; a `max` of 0 is the largest that any count may be */
    char letter;
};

struct command_word {
    const char *name, *operands, *help;
    enum command command;
};

enum {
    COMMAND_WORD_COUNT = 9
};

extern const struct option options[OPTION_COUNT];
extern const char *const group_titles[GROUP_COUNT];
extern const struct command_word command_words[COMMAND_WORD_COUNT];

#define OPTION_EACH(option) \
    for (const struct option *(option) = options; (option) < options + OPTION_COUNT; (option)++)

/* Both give NULL if there is none. */
const struct option *option_named(str name);
const struct option *option_with_letter(char letter);

/* Finds the likeliest meaning of `typed`. Start with the rest zeroed, and offer each known name. */
struct suggestion {
    str typed;
    str nearest; /* empty while nothing comes close */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, str name);
/* Offers each of the space-separated `names`. */
void suggestion_offer_all(struct suggestion *suggestion, const char *names);
/* Offers each option that has none of the `unwanted` traits. */
void suggestion_offer_options(struct suggestion *suggestion, unsigned unwanted);
