#include "config/formats/netrc.h"

#include "config/passwords.h"
#include "config/source.h"

struct machine {
    str host, login, password;
    struct source_location location;
};

struct netrc {
    VEC(struct machine) machines;
};

/* A word, or a text in double quotes with backslash escapes. Empty at the end of the file. */
static str take_token(struct arena *arena, struct source *source)
{
    source_skip_space(source);
    if (!str_take(&source->rest, S("\""))) {
        str rest = source->rest;
        return source_take(source, str_next_word(&rest).len);
    }
    struct buf text = {0};
    while (source->rest.len && !str_take(&source->rest, S("\""))) {
        str_take(&source->rest, S("\\"));
        buf_add(&text, source_take(source, 1));
    }
    str token = arena_str(arena, buf_str(&text));
    buf_release(&text);
    return token;
}

static void skip_through(struct source *source, str end)
{
    source_take(source, str_find(source->rest, end));
}

static bool parse(struct loader *loader, struct source *source, struct netrc *netrc)
{
    struct machine ignored = {0}, *entry = &ignored;
    for (source_skip_space(source); source->rest.len; source_skip_space(source)) {
        struct source_location location = source->location;
        str keyword = take_token(loader->arena, source);
        if (str_starts(keyword, S("#"))) {
            skip_through(source, S("\n"));
        } else if (str_eq_nocase(keyword, S("macdef"))) {
            skip_through(source, S("\n\n"));
        } else if (str_eq_nocase(keyword, S("default"))) {
            entry = &ignored;
        } else if (str_eq_nocase(keyword, S("machine"))) {
            VEC_PUSH_IN(loader->arena, &netrc->machines,
                        (struct machine){.host = take_token(loader->arena, source), .location = location});
            entry = VEC_LAST(&netrc->machines);
        } else if (str_is_one_of(keyword, "login user")) {
            entry->login = take_token(loader->arena, source);
        } else if (str_eq_nocase(keyword, S("password"))) {
            entry->password = take_token(loader->arena, source);
        } else if (str_is_one_of(keyword, "account port protocol")) {
            take_token(loader->arena, source);
        } else { /* it may be part of a password, so it is not shown */
            return refuse_at(
                loader, location,
                "expected machine, login or password; put a password with spaces in double quotes");
        }
    }
    return true;
}

/* Leaves `netrc` empty where the options ask for none. */
static bool read_netrc(struct loader *loader, const struct values *values, struct netrc *netrc)
{
    const struct value *file = values_get(values, OPTION_NETRC_FILE);
    if (!file && !values_flag(values, OPTION_NETRC))
        return true;
    const char *path = file ? file->written.text.ptr : path_beside(loader, NULL, S("~/.netrc"));
    const struct value *named_by = file ? file : values_get(values, OPTION_NETRC);
    struct source source;
    if (!source_open(loader, path, &named_by->written, &source) || !parse(loader, &source, netrc))
        return false;
    if (!netrc->machines.count)
        warn_at(named_by->written.location, "%s has no machine entry, and 'default' is never used", path);
    return true;
}

/* A user who is named without a password chooses among a machine's entries. */
static const struct machine *find(const struct netrc *netrc, const struct values *values,
                                  const struct url *origin)
{
    str user = str_of(values_text(values, OPTION_USER));
    if (password_is_given(values))
        return NULL;
    VEC_EACH (machine, &netrc->machines)
        if (str_eq_nocase(machine->host, url_host(origin)) && machine->login.len &&
            (!user.len || str_eq(user, machine->login)))
            return machine;
    return NULL;
}

static bool give(struct loader *loader, struct site_options *site, const struct machine *machine)
{
    struct written written = {.layer = LAYER_IMPORTED, .location = machine->location, .name = "machine"};
    const struct secret *password = machine->password.len ? secret_new(machine->password) : NULL;
    return password_set_user(loader, &site->values, written, machine->login, password);
}

static bool add_site_for(struct loader *loader, const struct netrc *netrc,
                         const struct origin_pattern *pattern)
{
    const struct machine *machine = find(netrc, &loader->values, &pattern->origin);
    if (!machine || pattern->subdomains || map_get(&loader->site_origins, url_origin(&pattern->origin)))
        return true;
    struct site_options *site = loader_add_site(loader, &pattern->origin, machine->location);
    site->borrows = true;
    return give(loader, site, machine);
}

bool netrc_apply(struct loader *loader, const struct identity *top)
{
    VEC_EACH (site, &loader->sites) {
        struct netrc own = {0};
        if (!read_netrc(loader, &(*site)->values, &own))
            return false;
        const struct machine *machine = find(&own, &(*site)->values, &(*site)->origin);
        if (machine && !give(loader, *site, machine))
            return false;
    }
    struct netrc netrc = {0};
    if (!read_netrc(loader, &loader->values, &netrc))
        return false;
    VEC_EACH (pattern, &top->origins)
        if (!add_site_for(loader, &netrc, pattern))
            return false;
    return true;
}
