#include "scope/robots.h"

#include "base/vec.h"

static const double MAX_DELAY = 24 * 60 * 60;

struct robots_rule {
    str pattern; /* canonical; its only '*' are wildcards, and its only '$' is a final anchor */
    bool allows;
};

/* All the groups for one product token, merged. */
struct robots_group {
    VEC(struct robots_rule) rules;
    double delay;
    bool exists;
    bool is_open;      /* the rules being read belong to it */
    bool is_addressed; /* it is among the latest run of user-agent lines */
};

struct robots {
    struct arena arena;
    struct robots_group own, general;
    VEC(str) sitemaps;
};

struct parser {
    struct robots *robots;
    str agent;
    bool follows_rule; /* so a user-agent line starts a new group */
    bool follows_agent;
    struct buf pattern;
};

static const struct robots_group *chosen_group(const struct robots *robots)
{
    return robots->own.exists ? &robots->own : &robots->general;
}

/* Section 2.2.3: a pattern names a literal '*' or '$' by its escape, so `literals` are escaped. */
static void add_escaping(struct buf *out, str text, const char *literals)
{
    size_t start = 0;
    for (size_t i = 0; i < text.len; i++) {
        if ((text.ptr[i] == '*' || text.ptr[i] == '$') && strchr(literals, text.ptr[i])) {
            url_percent_normalize(out, str_skip(str_head(text, i), start));
            buf_add(out, text.ptr[i] == '*' ? S("%2A") : S("%24"));
            start = i + 1;
        }
    }
    url_percent_normalize(out, str_skip(text, start));
}

/* "Hallpass" of "Hallpass/1.0". */
static str product_token(str value)
{
    size_t end = 0;
    while (end < value.len &&
           (ascii_is_alpha(value.ptr[end]) || value.ptr[end] == '-' || value.ptr[end] == '_'))
        end++;
    return str_head(value, end);
}

static void read_agent(struct parser *parser, str value)
{
    struct robots_group *own = &parser->robots->own, *general = &parser->robots->general;
    if (parser->follows_rule)
        own->is_open = general->is_open = parser->follows_rule = false;
    if (!parser->follows_agent)
        own->is_addressed = general->is_addressed = false;
    str word = str_next_word(&value);
    if (str_eq(word, S("*")))
        general->exists = general->is_open = general->is_addressed = true;
    else if (parser->agent.len && str_eq_nocase(product_token(word), parser->agent))
        own->exists = own->is_open = own->is_addressed = true;
}

static void read_rule(struct parser *parser, struct robots_group *group, str value, bool allows)
{
    parser->follows_rule = true;
    if (!group->is_open || !value.len)
        return;
    bool is_anchored = str_ends(value, S("$"));
    parser->pattern.len = 0;
    add_escaping(&parser->pattern, is_anchored ? str_head(value, value.len - 1) : value, "$");
    if (is_anchored)
        buf_add_char(&parser->pattern, '$');
    struct arena *arena = &parser->robots->arena;
    VEC_PUSH_IN(arena, &group->rules,
                (struct robots_rule){arena_str(arena, buf_str(&parser->pattern)), allows});
}

/*
 * Section 2.2.4 keeps other records from ending a group's user-agent lines. A delay that stands between two
 * of them is still meant for those above it alone.
 */
static void read_delay(struct parser *parser, struct robots_group *group, str value)
{
    if (!group->is_addressed || !value.len || !(ascii_is_digit(value.ptr[0]) || value.ptr[0] == '.'))
        return;
    double delay = strtod(arena_cstr(&parser->robots->arena, value), NULL);
    group->delay = MAX(group->delay, MIN(delay, MAX_DELAY));
}

static void read_line(struct parser *parser, str line)
{
    struct robots *robots = parser->robots;
    str value = str_trim(str_next(&line, '#'));
    str key = str_find_char(value, ':') == STR_NONE ? str_next_word(&value) : str_trim(str_next(&value, ':'));
    value = str_trim(value);
    struct robots_group *group = robots->own.is_open ? &robots->own : &robots->general;
    bool is_agent = str_eq_nocase(key, S("user-agent"));
    if (is_agent)
        read_agent(parser, value);
    else if (str_is_one_of(key, "allow disallow"))
        read_rule(parser, group, value, str_eq_nocase(key, S("allow")));
    else if (str_eq_nocase(key, S("crawl-delay")))
        read_delay(parser, group, value);
    else if (str_eq_nocase(key, S("sitemap")) && value.len)
        VEC_PUSH_IN(&robots->arena, &robots->sitemaps, arena_str(&robots->arena, value));
    if (key.len)
        parser->follows_agent = is_agent;
}

/* A rule that is cut short would match other URLs than the whole one. */
static str whole_lines_within_limit(str text)
{
    if (text.len <= ROBOTS_SIZE_LIMIT)
        return text;
    size_t end = ROBOTS_SIZE_LIMIT;
    while (end && text.ptr[end] != '\n' && text.ptr[end] != '\r')
        end--;
    return str_head(text, end);
}

/* Section 2.2.2: the longest match decides, and of two equal ones the one that allows. */
static int by_precedence(const void *first, const void *second)
{
    const struct robots_rule *a = first, *b = second;
    if (a->pattern.len != b->pattern.len)
        return a->pattern.len > b->pattern.len ? -1 : 1;
    if (a->allows == b->allows)
        return 0;
    return a->allows ? -1 : 1;
}

struct robots *robots_new(str text, str agent)
{
    struct robots *robots = mem_zeroed(1, sizeof *robots);
    struct parser parser = {.robots = robots, .agent = product_token(agent)};
    str rest = whole_lines_within_limit(text);
    for (const char *mark = "\xEF\xBB\xBF"; *mark && str_take(&rest, (str){mark, 1});) /* or a part of it */
        mark++;
    for (str line; str_next_line(&rest, &line);)
        read_line(&parser, line);
    buf_release(&parser.pattern);
    const struct robots_group *group = chosen_group(robots);
    if (group->rules.count)
        qsort(group->rules.items, group->rules.count, sizeof(struct robots_rule), by_precedence);
    return robots;
}

void robots_free(struct robots *robots)
{
    if (robots)
        arena_release(&robots->arena);
    free(robots);
}

/* Taking each piece between wildcards at its first occurrence never loses a match, so nothing is retried. */
static bool matches(str pattern, str target)
{
    bool is_anchored = str_ends(pattern, S("$"));
    if (is_anchored)
        pattern.len--;
    size_t last_star = str_find_last(pattern, '*');
    if (last_star == STR_NONE)
        return is_anchored ? str_eq(target, pattern) : str_starts(target, pattern);
    if (is_anchored) {
        str ending = str_skip(pattern, last_star + 1);
        if (!str_ends(target, ending))
            return false;
        target.len -= ending.len;
        pattern.len = last_star;
    }
    if (!str_take(&target, str_next(&pattern, '*')))
        return false;
    while (pattern.len) {
        str piece = str_next(&pattern, '*');
        size_t at = piece.len ? str_find(target, piece) : 0;
        if (at == STR_NONE)
            return false;
        target = str_skip(target, at + piece.len);
    }
    return true;
}

bool robots_allow(const struct robots *robots, const struct url *url)
{
    const struct robots_group *group = chosen_group(robots);
    if (!group->rules.count || str_eq(url_target(url), S("/robots.txt")))
        return true;
    struct buf scratch = {0}; /* most targets need no change, and so no allocation */
    str target = url_target(url);
    if (str_find_char(target, '*') == STR_NONE && str_find_char(target, '$') == STR_NONE) {
        target = url_percent_normalized(&scratch, target);
    } else {
        add_escaping(&scratch, target, "*$");
        target = buf_str(&scratch);
    }
    bool allows = true;
    VEC_EACH (rule, &group->rules) {
        if (matches(rule->pattern, target)) {
            allows = rule->allows;
            break;
        }
    }
    buf_release(&scratch);
    return allows;
}

double robots_crawl_delay(const struct robots *robots)
{
    return chosen_group(robots)->delay;
}

str robots_sitemap(const struct robots *robots, size_t index)
{
    return index < robots->sitemaps.count ? robots->sitemaps.items[index] : S("");
}
