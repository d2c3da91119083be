#include "config/formats/webmirror.h"

#include <sys/stat.h>
#include <unistd.h>

#include "config/chains.h"
#include "config/patterns.h"
#include "config/proxies.h"
#include "config/roots.h"
#include "config/source.h"

enum {
    PROXY_PORT = 8080,
    FILE_LIMIT = 1000, /* that `config` may read in all */
};

struct open_file {
    struct source source;
    dev_t device;
    ino_t inode;
};

struct rdf {
    struct loader *loader;
    VEC(struct open_file) files; /* each names the next */
    unsigned files_read;
    struct filter includes, excludes;
    struct source_location no_pictures; /* has no file while pictures are wanted */
    bool all_pictures, all_frames;
    bool perl_patterns;
    bool has_start;
};

static bool open_file(struct rdf *rdf, const char *path, const struct written *named_by)
{
    struct open_file file = {0};
    struct stat status = {0};
    if (!source_open(rdf->loader, path, named_by, &file.source))
        return false;
    (void)stat(path, &status);
    file.device = status.st_dev;
    file.inode = status.st_ino;
    VEC_EACH (other, &rdf->files)
        if (other->device == file.device && other->inode == file.inode)
            return refuse_written(rdf->loader, named_by, "%s includes itself; remove this line", path);
    if (++rdf->files_read > FILE_LIMIT)
        return refuse_written(rdf->loader, named_by, "over the limit of %d included files", FILE_LIMIT);
    VEC_PUSH_IN(rdf->loader->arena, &rdf->files, file);
    return true;
}

/* Each command's `line` has the command as its name, and the rest of the line as its text. */
static bool run_config(struct rdf *rdf, const struct written *line)
{
    return open_file(rdf, path_beside(rdf->loader, line->location.file, line->text), line);
}

static bool check_one_word(struct rdf *rdf, const struct written *line)
{
    str rest = line->text;
    str_next_word(&rest);
    return !rest.len ||
           refuse_written(rdf->loader, line,
                          "takes one word; put a comment on a line of its own, and write a space as %%20");
}

static bool run_start(struct rdf *rdf, const struct written *line)
{
    rdf->has_start = true;
    return check_one_word(rdf, line) && roots_add(rdf->loader, *line, SHARED_CHAIN);
}

static const struct regex *compile(struct rdf *rdf, const struct written *line, str text, enum glob_use use)
{
    const struct regex *regex = NULL;
    if (!rdf->perl_patterns || str_eq(text, S("*")))
        regex = pattern_from_glob(rdf->loader, text, use);
    else if (use == GLOB_AUTH)
        regex = pattern_from_perl_for_auth(rdf->loader, text);
    else
        regex = pattern_from_perl(rdf->loader, text);
    if (!regex)
        blame(rdf->loader, line);
    return regex;
}

static bool add_pattern(struct rdf *rdf, const struct written *line, struct filter *filter)
{
    struct value value = {.written = *line};
    value.written.text = arena_str(rdf->loader->arena, line->text);
    if (!check_one_word(rdf, line) || !(value.regex = compile(rdf, line, line->text, GLOB_SCOPE)))
        return false;
    if (!filter->patterns.count)
        filter->location = line->location;
    filter_add_pattern(rdf->loader, filter, &value, !filter->allows_by_default);
    return true;
}

/* A pattern that spells its host out names it, so that it may have a private address. */
static void name_origin_in(struct loader *loader, str pattern)
{
    str literal = str_head(pattern, str_find_char(pattern, '*'));
    str after_scheme = str_skip(literal, scheme_prefix(literal).len);
    if (literal.len < pattern.len && str_find_char(after_scheme, '/') == STR_NONE)
        return;
    const char *text =
        arena_printf(loader->arena, "%s%.*s", scheme_prefix(literal).len ? "" : "http://", STR_ARG(literal));
    struct url url;
    if (url_parse(loader->arena, str_of(text), NULL, &url, NULL) == URL_OK)
        loader_name_origin(loader, &url, false);
}

static bool run_include(struct rdf *rdf, const struct written *line)
{
    if (!rdf->perl_patterns)
        name_origin_in(rdf->loader, line->text);
    return add_pattern(rdf, line, &rdf->includes);
}

static bool run_exclude(struct rdf *rdf, const struct written *line)
{
    return add_pattern(rdf, line, &rdf->excludes);
}

static bool run_regexp(struct rdf *rdf, const struct written *line)
{
    rdf->perl_patterns = str_eq_nocase(line->text, S("perl"));
    return str_is_one_of(line->text, "perl normal") ||
           refuse_written(rdf->loader, line, "can only be perl or normal");
}

static bool run_auth(struct rdf *rdf, const struct written *line)
{
    str rest = line->text;
    str url = str_next_word(&rest), realm = str_next_word(&rest), string = str_trim(rest);
    if (!string.len)
        return refuse_written(rdf->loader, line, "write it as: auth URL-PATTERN REALM-PATTERN name:password");
    struct password_rule rule = {.style = RULE_WEBMIRROR, .location = line->location, .schemes = AUTH_BASIC};
    if (!(rule.url_pattern = compile(rdf, line, url, GLOB_AUTH)) ||
        !(rule.realm_pattern = compile(rdf, line, realm, GLOB_REALM)))
        return false;
    rule.password = secret_new(string);
    str_next(&string, ':');
    secret_new(string); /* the password is masked by itself too */
    VEC_PUSH_IN(rdf->loader->arena, &rdf->loader->settings->auth.rules, rule);
    return true;
}

static bool run_noauth(struct rdf *rdf, const struct written *line)
{
    struct password_rule rule = {.style = RULE_WEBMIRROR, .location = line->location};
    if (!check_one_word(rdf, line) || !(rule.url_pattern = compile(rdf, line, line->text, GLOB_AUTH)))
        return false;
    VEC_PUSH_IN(rdf->loader->arena, &rdf->loader->settings->auth.rules, rule);
    return true;
}

static bool run_proxy(struct rdf *rdf, const struct written *line)
{
    struct written address = *line;
    str rest = line->text;
    address.text = str_next_word(&rest);
    struct proxy_rule *rule = proxies_add(rdf->loader, &address, ALL_SCHEMES, PROXY_PORT);
    str pattern = str_trim(rest);
    return rule && (!pattern.len || (rule->url_pattern = compile(rdf, line, pattern, GLOB_SCOPE)));
}

static bool run_cookie(struct rdf *rdf, const struct written *line)
{
    str file = line->text;
    if (str_eq_nocase(str_next_word(&file), S("load"))) {
        struct written path = *line;
        path.text = arena_str(rdf->loader->arena, str_trim(file));
        if (access(path.text.ptr, F_OK) == 0)
            return values_set(rdf->loader, &rdf->loader->values, OPTION_COOKIES, path);
        warn_at(line->location, "there is no cookie file '%.*s', so none is loaded", STR_ARG(path.text));
    } else if (!str_eq_nocase(line->text, S("yes")))
        warn_unused(rdf->loader, line->location, S("cookie"));
    return true;
}

static const struct {
    const char *names;
    bool (*run)(struct rdf *rdf, const struct written *line);
} commands[] = {
    {"start", run_start},   {"include", run_include}, {"exclude", run_exclude},
    {"config", run_config}, {"regexp", run_regexp},   {"auth", run_auth},
    {"noauth", run_noauth}, {"proxy", run_proxy},     {"cookie cookies", run_cookie},
};

/* Commands that are an option by another name. */
static const struct {
    const char *name;
    enum option_id option;
    const char *unlimited; /* the words that lift it */
} settings[] = {
    {"level", OPTION_DEPTH, "inf 0"},
    {"size", OPTION_QUOTA, "inf"},
    {"pagesizelimit", OPTION_MAX_SIZE, "inf"},
    {"directory", OPTION_MIRROR_DIR, ""},
    {"map", OPTION_LAYOUT, ""},
    {"agent", OPTION_USER_AGENT, ""},
    {"interface", OPTION_INTERFACE, ""},
};

#define SWITCHES "pictures nopictures allpictures allframes"
#define UNUSED_COMMANDS "log leafs noleafs believe unbelieve directget"

static bool set_option(struct loader *loader, enum option_id id, const char *unlimited,
                       const struct written *line)
{
    if (!line->text.len || !str_is_one_of(line->text, unlimited))
        return values_set(loader, &loader->values, id, *line);
    const struct value *earlier = values_get(&loader->values, id);
    if (earlier && earlier->written.layer == LAYER_IMPORTED)
        loader->values.of[id].all.count = 0;
    return true;
}

static void set_switch(struct rdf *rdf, str name, struct source_location location)
{
    if (str_eq_nocase(name, S("allframes"))) {
        rdf->all_frames = true;
        return;
    }
    rdf->all_pictures = str_eq_nocase(name, S("allpictures"));
    rdf->no_pictures = str_eq_nocase(name, S("nopictures")) ? location : (struct source_location){0};
}

static bool run_line(struct rdf *rdf, str text, struct source_location location)
{
    struct loader *loader = rdf->loader;
    str name = str_next_word(&text);
    struct written line = {LAYER_IMPORTED, location, arena_cstr(loader->arena, name), str_trim(text)};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (str_is_one_of(name, commands[i].names))
            return line.text.len ? commands[i].run(rdf, &line)
                                 : refuse_written(loader, &line, "needs a value");
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (str_eq_nocase(name, str_of(settings[i].name)))
            return set_option(loader, settings[i].option, settings[i].unlimited, &line);

    if (str_is_one_of(name, SWITCHES)) {
        set_switch(rdf, name, location);
    } else if (str_is_one_of(name, UNUSED_COMMANDS)) {
        warn_unused(loader, location, name);
    } else {
        /* The rest of a wrapped auth line would show its password. */
        struct suggestion suggestion = {.typed = str_head(name, str_find_char(name, ':'))};
        for (size_t i = 0; i < COUNT_OF(commands); i++)
            suggestion_offer_all(&suggestion, commands[i].names);
        for (size_t i = 0; i < COUNT_OF(settings); i++)
            suggestion_offer_all(&suggestion, settings[i].name);
        suggestion_offer_all(&suggestion, SWITCHES);
        warn_at(location, "the unknown command '%.*s' is ignored%s", STR_ARG(suggestion.typed),
                advice_from(loader, &suggestion, ""));
    }
    return true;
}

/* --host means "this origin too", whatever the includes say. */
static bool include_named_hosts(struct rdf *rdf)
{
    VALUE_EACH (host, &rdf->loader->values, OPTION_HOST) {
        struct value value = *host;
        if (!(value.regex = pattern_from_glob(rdf->loader, host->url.href, GLOB_SCOPE)))
            return blame(rdf->loader, &host->written);
        filter_add_pattern(rdf->loader, &rdf->includes, &value, true);
    }
    return true;
}

static bool add_filters(struct rdf *rdf)
{
    struct loader *loader = rdf->loader;
    struct filter pictures = {.kind = FILTER_REFUSE,
                              .name = "nopictures",
                              .remedy = "pictures",
                              .location = rdf->no_pictures,
                              .exempt_roles = ~ROLE_BIT(ROLE_IMAGE)};
    if (rdf->no_pictures.file)
        VEC_PUSH_IN(loader->arena, &loader->imported.filters, pictures);
    if (rdf->excludes.patterns.count)
        VEC_PUSH_IN(loader->arena, &loader->imported.filters, rdf->excludes);
    if (!rdf->has_start && !rdf->includes.patterns.count) /* a file of logins, say, leaves the scope alone */
        return true;
    rdf->includes.exempt_roles |= (rdf->all_pictures ? ROLE_BIT(ROLE_IMAGE) : 0) |
                                  (rdf->all_frames ? ROLE_BIT(ROLE_FRAME) : 0) |
                                  (assets_come_from_anywhere(loader) ? ASSET_ROLES : 0);
    if (!include_named_hosts(rdf))
        return false;
    VEC_PUSH_IN(loader->arena, &loader->imported.filters, rdf->includes);
    loader->replaces_default_scope = true;
    return true;
}

bool webmirror_read(struct loader *loader, const struct written *file)
{
    struct source_location top = {file->text.ptr, 1};
    struct rdf rdf = {
        .loader = loader,
        .includes = filter_of_kind(FILTER_PATTERNS, "include", top),
        .excludes = filter_of_kind(FILTER_PATTERNS, "exclude", top),
    };
    rdf.includes.remedy = "another include line";
    rdf.excludes.remedy = "a narrower exclude line";
    rdf.excludes.allows_by_default = true;
    rdf.excludes.exempt_roles = ROLE_BIT(ROLE_START);
    if (!values_set(loader, &loader->values, OPTION_LAYOUT,
                    (struct written){LAYER_IMPORTED, top, "map", S("simple")}) ||
        !open_file(&rdf, top.file, file))
        return false;
    while (rdf.files.count) {
        str text;
        struct source_location location;
        if (!source_next_entry(&VEC_LAST(&rdf.files)->source, &text, &location))
            rdf.files.count--;
        else if (!run_line(&rdf, text, location))
            return false;
    }
    return add_filters(&rdf);
}
