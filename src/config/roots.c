#include "config/roots.h"

#include <dirent.h>
#include <sys/stat.h>

#include "config/formats/url_list.h"
#include "config/passwords.h"

static bool same_login(const struct value *user, str name, const struct secret *password)
{
    str rest = user->written.text;
    return str_eq(str_next(&rest, ':'), name) && (!password || str_eq(rest, secret_reveal(password)));
}

/* The first userinfo means --user. One that differs from that, or stands in a file, covers its own origin. */
static bool adopt_userinfo(struct loader *loader, const struct value *start)
{
    str name = {0};
    const struct secret *password = NULL;
    if (!password_from_userinfo(loader, &start->extras, &name, &password))
        return blame(loader, &start->written);
    const struct value *user = values_get(&loader->values, OPTION_USER);
    if (user && same_login(user, name, password))
        return true;
    struct values *values = &loader->values;
    if (user || start->written.layer == LAYER_IMPORTED) {
        struct site_options *site = map_get(&loader->site_origins, url_origin(&start->url));
        if (site && (user = values_get(&site->values, OPTION_USER)) && same_login(user, name, password))
            return true;
        if (!(site = loader_add_site(loader, &start->url, start->written.location)))
            return false;
        site->borrows = true;
        values = &site->values;
    }
    return password_set_user(loader, values, start->written, name, password);
}

static bool add_root(struct loader *loader, const struct value *start, size_t chain)
{
    struct url url = loader->settings->browser.no_render
                         ? start->url
                         : url_with_route(loader->arena, &start->url, start->extras.fragment);
    /* Not in the arena, which would keep every smaller copy of a long list. */
    VEC_PUSH(&loader->settings->scope.roots, (struct root){url, chain, start->written.location});
    loader_name_origin(loader, &start->url, false);
    if (set_add(&loader->started, url_origin(&start->url)))
        VEC_PUSH_IN(loader->arena, &loader->start_origins, (struct origin_pattern){.origin = start->url});
    return (!start->extras.user.len && !start->extras.password.len) || adopt_userinfo(loader, start);
}

/* A RootNode's URL that the command line names too goes by that node's chain. */
static void give_chain(struct loader *loader, const struct url *url, size_t chain)
{
    struct root *roots = loader->settings->scope.roots.items;
    for (size_t i = 0; chain != SHARED_CHAIN && i < loader->config->given_root_count; i++)
        if (roots[i].chain == SHARED_CHAIN && str_eq(roots[i].url.href, url->href))
            roots[i].chain = chain;
}

bool roots_add(struct loader *loader, struct written written, size_t chain)
{
    struct value start;
    if (!value_parse(loader, OPTION_URLS, written, &start))
        return false;
    give_chain(loader, &start.url, chain);
    return add_root(loader, &start, chain);
}

static bool read_list(struct loader *loader, const char *path, const struct written *named_by)
{
    struct source source;
    if (!source_open_list(loader, path, named_by, &source))
        return false;
    struct value start = {.written = {.layer = LAYER_IMPORTED, .name = "start URL"}};
    struct url_list list = url_list_of(source);
    for (str url; url_list_next(loader, &list, &url, &start.written.location);) {
        if (!url.len)
            return true;
        if (!url_as_typed(loader, url, "https", &start.url, &start.extras))
            return blame_location(loader, start.written.location);
        if (!add_root(loader, &start, SHARED_CHAIN))
            return false;
    }
    return false;
}

/* Hadoop passes over the same names, and editors leave backups. */
static int is_seed_list(const struct dirent *entry)
{
    str name = str_of(entry->d_name);
    return name.ptr[0] != '.' && name.ptr[0] != '_' && !str_ends(name, S("~"));
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool read_input(struct loader *loader, const struct written *input)
{
    const char *path = input->text.ptr;
    if (!is_folder(path))
        return read_list(loader, path, input);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_seed_list, alphasort);
    bool ok = count >= 0 || fail_errno(loader->error, "cannot read %s", path) || blame(loader, input);
    for (int i = 0; i < count; i++) {
        const char *file = arena_printf(loader->arena, "%s/%s", path, entries[i]->d_name);
        ok = ok && (is_folder(file) || read_list(loader, file, input));
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool spans_several_domains(const struct scope_settings *scope, size_t first_root)
{
    for (size_t i = first_root + 1; i < scope->roots.count; i++) {
        const struct url *url = &scope->roots.items[i].url, *previous = &scope->roots.items[i - 1].url;
        if (!url_same_origin(url, previous) &&
            !str_eq(url_registrable_domain(url), url_registrable_domain(previous)))
            return true;
    }
    return false;
}

static bool add_listed(struct loader *loader)
{
    size_t first_root = loader->settings->scope.roots.count, first_origin = loader->start_origins.count;
    VALUE_EACH (input, &loader->values, OPTION_INPUT)
        if (!read_input(loader, &input->written))
            return false;
    if (spans_several_domains(&loader->settings->scope, first_root)) {
        for (size_t i = first_origin; i < loader->start_origins.count; i++)
            VEC_PUSH_IN(loader->arena, &loader->listed_origins, loader->start_origins.items[i]);
        loader->start_origins.count = first_origin;
    }
    return true;
}

bool roots_add_given(struct loader *loader)
{
    bool by_root = loader->config->command == COMMAND_EXPLAIN && values_has(&loader->values, OPTION_ROOT);
    VALUE_EACH (start, &loader->values, by_root ? OPTION_ROOT : OPTION_URLS)
        if (!add_root(loader, start, SHARED_CHAIN))
            return false;
    loader->config->given_root_count = loader->settings->scope.roots.count;
    return add_listed(loader);
}
