/* Nutch's regex-urlfilter.txt. */
#include "config/chains.h"
#include "config/formats/nutch.h"
#include "config/source.h"

static bool add_rule(struct loader *loader, struct filter *filter, struct written rule, str host)
{
    str line = rule.text;
    rule.text = line.len > 1 ? str_skip(line, 1) : S("^");
    if (str_find(line, S("&&[")) != STR_NONE) /* PCRE2 would take it for more members of the class */
        return refuse_written(loader, &rule,
                              "Java's && in a class is not supported; write [a-z&&[^x]] as (?!x)[a-z]");
    struct value value;
    if (!value_parse(loader, OPTION_INCLUDE, rule, &value))
        return false;
    value.written.text = arena_str(loader->arena, line);
    filter_add_pattern(loader, filter, &value, line.ptr[0] == '+');
    VEC_LAST(&filter->patterns)->host = host;
    return true;
}

static bool read_host(struct loader *loader, struct written line, str *host)
{
    struct value origin;
    line.text = str_skip(line.text, 1);
    if (!value_parse(loader, OPTION_HOST, line, &origin))
        return false;
    *host = url_host(&origin.url);
    return true;
}

static bool read_line(struct loader *loader, struct filter *filter, struct written line, str *host)
{
    bool is_indented = line.text.len && ascii_is_space(line.text.ptr[0]);
    line.text = str_trim(line.text);
    if (!line.text.len || line.text.ptr[0] == '#')
        return true;
    bool is_rule = line.text.ptr[0] == '+' || line.text.ptr[0] == '-';
    if (is_indented) {
        if (is_rule)
            warn_at(line.location, "this rule is ignored, as Nutch ignores it, because it is indented");
        return true;
    }
    if (is_rule)
        return add_rule(loader, filter, line, *host);
    if (line.text.ptr[0] == '>')
        return read_host(loader, line, host);
    *host = (str){0};
    return line.text.ptr[0] == '<' ||
           refuse_at(loader, line.location,
                     "a rule starts with + to accept or - to reject, and a comment with #");
}

bool nutch_filter_read(struct loader *loader, const struct written *file)
{
    struct source source;
    if (!source_open(loader, file->text.ptr, file, &source))
        return false;
    struct filter filter = filter_of_kind(FILTER_PATTERNS, "regex-urlfilter", source.location);
    filter.exempt_roles = ROLE_BIT(ROLE_SITEMAP);
    str host = {0};
    for (struct written line = {.layer = LAYER_IMPORTED, .name = "rule"};
         source_next_line(&source, &line.text, &line.location);)
        if (!read_line(loader, &filter, line, &host))
            return false;
    if (!filter.patterns.count)
        return refuse_at(loader, filter.location,
                         "no rule, so every URL would be rejected; '+.' accepts all");
    VEC_PUSH_IN(loader->arena, &loader->imported.filters, filter);
    loader->replaces_default_scope = true;
    return true;
}
