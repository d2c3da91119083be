#include "scope/clues.h"

enum {
    NESTING_LIMIT = 16
};

/* A list of conditions, all of which must hold. */
struct clue {
    const struct clue *next;
    const struct branch *branches; /* the condition is that one of these fits, */
    unsigned trigram;              /* or without any, that the subject has this */
};

struct branch {
    const struct branch *next;
    const struct clue *clue;
};

struct pattern_reader {
    struct arena *arena;
    str rest;
    unsigned nesting;
    bool is_lost;
};

/* The literal characters that were read last, without a gap. */
struct literal_run {
    uint32_t characters;
    unsigned length;
};

/* Case is folded on both sides, so (?i) changes nothing. */
static unsigned extend(struct literal_run *run, char c)
{
    run->characters = (run->characters << 8 | (uint8_t)ascii_lower(c)) & 0xFFFFFF;
    run->length++;
    return run->characters * 0x9E3779B1U >> 21;
}

static char take(struct pattern_reader *reader)
{
    char c = reader->rest.len ? reader->rest.ptr[0] : '\0';
    reader->is_lost |= !c;
    reader->rest = str_skip(reader->rest, 1);
    return c;
}

static bool take_any(struct pattern_reader *reader, const char *set)
{
    return reader->rest.len && strchr(set, reader->rest.ptr[0]) && take(reader);
}

/* After a backslash. The character that it stands for, or NUL for a class or an assertion. */
static char read_escape(struct pattern_reader *reader)
{
    char c = take(reader);
    if (!ascii_is_alnum(c))
        return c;
    reader->is_lost |= !strchr("dDwWsSbBAzZ", c);
    return '\0';
}

static void skip_class(struct pattern_reader *reader)
{
    take_any(reader, "^");
    take_any(reader, "]");
    for (char c; !reader->is_lost && (c = take(reader)) != ']';) {
        if (c == '\\')
            read_escape(reader);
        reader->is_lost |= c == '[';
    }
}

enum repeat {
    REPEAT_ONCE,
    REPEAT_AT_LEAST_ONCE,
    REPEAT_MAYBE_NEVER,
};

static enum repeat read_repeat(struct pattern_reader *reader)
{
    enum repeat repeat = REPEAT_MAYBE_NEVER;
    if (take_any(reader, "+")) {
        repeat = REPEAT_AT_LEAST_ONCE;
    } else if (take_any(reader, "{")) {
        while (take_any(reader, "0123456789,"))
            continue;
        reader->is_lost |= !take_any(reader, "}");
    } else if (!take_any(reader, "*?")) {
        return REPEAT_ONCE;
    }
    take_any(reader, "?+");
    return repeat;
}

static const struct branch *read_branches(struct pattern_reader *reader);

/* After a '('. NULL for a group that asks nothing of the subject's text, or may ask for its absence. */
static const struct branch *read_group(struct pattern_reader *reader)
{
    if (str_take(&reader->rest, S("?i)")))
        return NULL;
    bool looks_around = str_take(&reader->rest, S("?=")) || str_take(&reader->rest, S("?!")) ||
                        str_take(&reader->rest, S("?<=")) || str_take(&reader->rest, S("?<!"));
    if (!looks_around && !str_take(&reader->rest, S("?:")))
        str_take(&reader->rest, S("?i:"));
    reader->is_lost |= ++reader->nesting > NESTING_LIMIT;
    const struct branch *branches = read_branches(reader);
    reader->nesting--;
    reader->is_lost |= !take_any(reader, ")");
    return looks_around ? NULL : branches;
}

/* Reads one item: a literal character, which it returns, a group, or something that tells nothing. */
static char read_item(struct pattern_reader *reader, const struct branch **group)
{
    char c = take(reader);
    if (c == '\\')
        return read_escape(reader);
    if (c == '(')
        *group = read_group(reader);
    if (c == '[')
        skip_class(reader);
    reader->is_lost |= strchr("?*+{", c) != NULL; /* as in "(?x)" and "(*UTF)" */
    return strchr("([.^$", c) ? '\0' : c;
}

static const struct clue *prepend(struct pattern_reader *reader, struct clue condition)
{
    struct clue *clue = ARENA_NEW(reader->arena, struct clue);
    *clue = condition;
    return clue;
}

/* The last condition comes first, which suits patterns that all start with the site's address. */
static const struct clue *read_sequence(struct pattern_reader *reader)
{
    const struct clue *clue = NULL;
    struct literal_run run = {0};
    while (!reader->is_lost && reader->rest.len && !strchr("|)", reader->rest.ptr[0])) {
        const struct branch *group = NULL;
        char literal = read_item(reader, &group);
        enum repeat repeat = read_repeat(reader);
        unsigned trigram = extend(&run, literal);
        if (repeat != REPEAT_MAYBE_NEVER && (group || (literal && run.length >= 3)))
            clue = prepend(reader, (struct clue){clue, group, trigram});
        if (!literal || repeat != REPEAT_ONCE)
            run.length = 0;
    }
    return clue;
}

static const struct branch *read_branches(struct pattern_reader *reader)
{
    const struct branch *branches = NULL;
    do {
        struct branch *branch = ARENA_NEW(reader->arena, struct branch);
        *branch = (struct branch){branches, read_sequence(reader)};
        branches = branch;
    } while (take_any(reader, "|"));
    return branches;
}

const struct clue *clue_of_pattern(struct arena *arena, str pattern)
{
    struct pattern_reader reader = {.arena = arena, .rest = pattern};
    const struct branch *branches = read_branches(&reader);
    if (reader.is_lost || reader.rest.len)
        return NULL;
    return branches->next ? prepend(&reader, (struct clue){.branches = branches}) : branches->clue;
}

void trigrams_init(struct trigrams *trigrams, str subject)
{
    *trigrams = (struct trigrams){0};
    struct literal_run run = {0};
    for (size_t i = 0; i < subject.len; i++) {
        unsigned trigram = extend(&run, subject.ptr[i]);
        trigrams->bits[trigram / 64] |= (uint64_t)1 << trigram % 64;
    }
}

static bool some_branch_fits(const struct branch *branch, const struct trigrams *trigrams)
{
    while (branch && !clue_fits(branch->clue, trigrams))
        branch = branch->next;
    return branch;
}

bool clue_fits(const struct clue *clue, const struct trigrams *trigrams)
{
    for (; clue; clue = clue->next) {
        bool holds = clue->branches ? some_branch_fits(clue->branches, trigrams)
                                    : trigrams->bits[clue->trigram / 64] >> clue->trigram % 64 & 1;
        if (!holds)
            return false;
    }
    return true;
}
