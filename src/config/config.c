#include "config/config.h"

#include <errno.h>
#include <sys/stat.h>

#include "config/arguments.h"
#include "config/chains.h"
#include "config/credentials.h"
#include "config/formats/curl.h"
#include "config/formats/harvest.h"
#include "config/formats/nutch.h"
#include "config/formats/webmirror.h"
#include "config/formats/yaml.h"
#include "config/passwords.h"
#include "config/proxies.h"
#include "config/push_target.h"
#include "config/reference.h"
#include "config/roots.h"
#include "config/selectors.h"

struct owned_config {
    struct config config;
    struct config_memory memory;
};

static void write_version(struct buf *out)
{
    buf_add(out, S("hallpass " HALLPASS_VERSION "\n"));
}

static bool print_with(struct loader *loader, void (*write)(struct buf *out))
{
    struct buf text = {0};
    write(&text);
    loader->config->command = COMMAND_PRINT;
    loader->config->text = arena_str(loader->arena, buf_str(&text));
    buf_release(&text);
    return true;
}

static bool print_reference(struct loader *loader, const struct arguments *arguments)
{
    static void (*const writers[])(struct buf *) = {reference_man, reference_markdown, reference_bash,
                                                    reference_zsh, reference_fish};
    str formats = S(REFERENCE_FORMATS);
    for (size_t i = 0; arguments->operands.count == 1 && i < COUNT_OF(writers); i++)
        if (str_eq(arguments->operands.items[0], str_next_word(&formats)))
            return print_with(loader, writers[i]);
    return refuse(loader, "hallpass reference needs one of: " REFERENCE_FORMATS);
}

/* The query may be one operand or several. */
static bool set_search_operands(struct loader *loader, const struct arguments *arguments)
{
    struct buf query = {0};
    if (arguments->operands.count < 2)
        return refuse(loader, "expected a folder and a query: hallpass search DIR QUERY");
    for (size_t i = 1; i < arguments->operands.count; i++)
        buf_printf(&query, "%s%s", i > 1 ? " " : "", arguments->operands.items[i].ptr);
    loader->config->text = arena_take_buf(loader->arena, &query);
    return values_set(loader, &loader->values, OPTION_OUTPUT,
                      (struct written){LAYER_COMMAND_LINE, {0}, "DIR", arguments->operands.items[0]});
}

static bool set_operands(struct loader *loader, const struct arguments *arguments)
{
    enum command command = loader->config->command;
    if (command == COMMAND_SEARCH)
        return set_search_operands(loader, arguments);
    bool takes_folder = command_reads_state(command);
    if ((command != COMMAND_CRAWL && command != COMMAND_PREVIEW && arguments->operands.count > 1) ||
        (command == COMMAND_EXPLAIN && !arguments->operands.count))
        return refuse(loader, "expected one %s: hallpass %s %s", takes_folder ? "folder" : "URL",
                      arguments->command->name, arguments->command->operands);
    VEC_EACH (operand, &arguments->operands) {
        struct written written = {LAYER_COMMAND_LINE, {0}, takes_folder ? "DIR" : "URL", *operand};
        struct value subject;
        if (command != COMMAND_EXPLAIN) {
            if (!values_set(loader, &loader->values, takes_folder ? OPTION_OUTPUT : OPTION_URLS, written))
                return false;
        } else if (value_parse(loader, OPTION_URLS, written, &subject)) {
            loader->config->subject = subject.url;
        } else {
            return false;
        }
    }
    return true;
}

static bool set_fallbacks(struct loader *loader)
{
    OPTION_EACH (option) {
        struct written fallback = {LAYER_DEFAULT, {0}, option->long_form, str_of(option->fallback)};
        if (option->variable)
            fallback = (struct written){
                LAYER_ENVIRONMENT, {0}, option->variable, str_trim(str_of(getenv(option->variable)))};
        if (fallback.text.len && !values_get(&loader->values, option->id) &&
            !values_set(loader, &loader->values, option->id, fallback))
            return false;
    }
    return true;
}

/* Filter commands and browsers would inherit these variables. */
static void forget_secret_variables(void)
{
    unsetenv(PASSWORD_VARIABLE);
    OPTION_EACH (option)
        if (option->variable)
            unsetenv(option->variable);
}

static void set_log_level(const struct values *values)
{
    bool quiet = values_flag(values, OPTION_QUIET), verbose = values_flag(values, OPTION_VERBOSE);
    if (quiet && verbose)
        verbose = values_get(values, OPTION_VERBOSE)->written.layer >=
                  values_get(values, OPTION_QUIET)->written.layer;
    log_set_level(verbose ? LOG_VERBOSE : quiet ? LOG_ERROR : LOG_INFO);
}

static bool fill_state(struct loader *loader)
{
    const struct value *state = values_get(&loader->values, OPTION_STATE);
    const struct value *job = values_get(&loader->values, OPTION_JOB);
    if (!state)
        return !job || refuse_written(loader, &job->written, "needs --state postgresql://... too");
    str text = state->written.text;
    bool is_url = str_starts(text, S("postgresql://")) || str_starts(text, S("postgres://"));
    if (!is_url && (scheme_prefix(text).len || str_find_char(text, '=') == STR_NONE))
        return refuse_written(loader, &state->written, "write it as postgresql://USER@HOST/DATABASE");
    if (!job)
        return refuse_written(loader, &state->written, "needs --job NAME too, the same on every machine");
    loader->settings->state = (struct state_settings){secret_new(text), job->written.text.ptr};
    return true;
}

static const char *folder_for(struct loader *loader, const struct url *first_start)
{
    const char *given = values_text(&loader->values, OPTION_OUTPUT);
    return given || !first_start ? given : arena_cstr(loader->arena, url_host(first_start));
}

static void fill_output(struct loader *loader)
{
    const struct values *values = &loader->values;
    unsigned formats = (unsigned)values_number(values, OPTION_FORMAT);
    if (formats & (FORMAT_CHUNKS | FORMAT_SEARCH))
        formats |= FORMAT_JSONL;
    loader->settings->output = (struct output_settings){
        .dir = folder_for(loader, &loader->settings->scope.roots.items[0].url),
        .mirror_dir = values_text(values, OPTION_MIRROR_DIR),
        .formats = formats & FORMAT_WACZ ? formats | FORMAT_WARC : formats,
        .layout = (enum layout)values_number(values, OPTION_LAYOUT),
        .chunk_size = values_number(values, OPTION_CHUNK_SIZE),
        .keep_secrets = values_flag(values, OPTION_KEEP_SECRETS),
        .no_rewrite = values_flag(values, OPTION_NO_REWRITE),
        .prune = values_flag(values, OPTION_PRUNE) || values_flag(values, OPTION_FORCE_PRUNE),
        .accept_changes = values_flag(values, OPTION_ACCEPT_CHANGES),
        .force_prune = values_flag(values, OPTION_FORCE_PRUNE),
    };
}

static void fill_network(struct network_settings *network, const struct values *values)
{
    network->user_agent = values_text(values, OPTION_USER_AGENT);
    network->cacert = values_text(values, OPTION_CACERT);
    network->interface = values_text(values, OPTION_INTERFACE);
    network->insecure = values_flag(values, OPTION_INSECURE);
    network->legacy_tls = values_flag(values, OPTION_LEGACY_TLS);
    network->http1 = values_flag(values, OPTION_HTTP1);
    network->follows_latency = values_get(values, OPTION_CONNECTIONS)->written.layer == LAYER_DEFAULT;
    network->connections = (unsigned)values_number(values, OPTION_CONNECTIONS);
    network->total_connections = (unsigned)values_number(values, OPTION_TOTAL_CONNECTIONS);
    network->retries = (unsigned)values_number(values, OPTION_RETRIES);
    network->delay = values_seconds(values, OPTION_DELAY);
    network->timeout = values_seconds(values, OPTION_TIMEOUT);
    network->max_size = values_number(values, OPTION_MAX_SIZE);
    network->quota = values_number(values, OPTION_QUOTA);
    network->limit_rate = values_number(values, OPTION_LIMIT_RATE);
}

static void fill_plain_settings(struct loader *loader)
{
    struct settings *settings = loader->settings;
    const struct values *values = &loader->values;
    fill_output(loader);
    fill_network(&settings->network, values);
    settings->browser = (struct browser_settings){
        .path = values_text(values, OPTION_BROWSER_PATH),
        .headless = values_flag(values, OPTION_HEADLESS),
        .render = values_flag(values, OPTION_RENDER),
        .no_render = values_flag(values, OPTION_NO_RENDER),
        .tabs = (unsigned)values_number(values, OPTION_TABS),
        .render_timeout = values_seconds(values, OPTION_RENDER_TIMEOUT),
    };
    settings->auth.save_cookies = values_text(values, OPTION_SAVE_COOKIES);
    settings->auth.learn = values_flag(values, OPTION_LEARN);
    settings->auth.no_login_check = values_flag(values, OPTION_NO_LOGIN_CHECK);
}

/* A start URL is explained as one, unless the user asks about a link to it. */
static void fill_subject(struct loader *loader)
{
    static const enum role roles[] = {ROLE_PAGE, ROLE_ASSET, ROLE_IMAGE, ROLE_FRAME};
    struct config *config = loader->config;
    const struct value *role = values_get(&loader->values, OPTION_AS);
    const struct value *depth = values_get(&loader->values, OPTION_AT_DEPTH);
    config->subject_role = roles[role->number];
    config->subject_depth = (uint32_t)depth->number;
    if (role->written.layer != LAYER_DEFAULT || depth->written.layer != LAYER_DEFAULT)
        return;
    VEC_EACH (root, &config->settings.scope.roots) {
        if (str_eq(root->url.href, config->subject.href)) {
            config->subject_role = ROLE_START;
            config->subject_depth = 1;
        }
    }
}

static bool load_report(struct loader *loader, const struct arguments *arguments)
{
    const struct value *first_start = loader->values.of[OPTION_URLS].all.items;
    loader->config->json = values_flag(&loader->values, OPTION_JSON);
    loader->config->max_hits = values_number(&loader->values, OPTION_HITS);
    if (loader->settings->state.database && loader->config->command != COMMAND_SEARCH)
        return true;
    loader->settings->output.dir = folder_for(loader, first_start ? &first_start->url : NULL);
    return loader->settings->output.dir ||
           refuse(loader, "which crawl? Name its folder: hallpass %s DIR", arguments->command->name);
}

static bool import_files(struct loader *loader)
{
    if (!values_read_file(loader, OPTION_RDF, webmirror_read) ||
        !values_read_file(loader, OPTION_HARVEST, harvest_read) || !nutch_read(loader))
        return false;
    VEC_EACH (site, &loader->sites)
        if (!curl_read(loader, &(*site)->values))
            return false;
    return curl_read(loader, &loader->values);
}

static bool refuse_without_start(struct loader *loader)
{
    static const enum option_id files[] = {OPTION_INPUT, OPTION_RDF, OPTION_HARVEST, OPTION_CONFIG};
    if (loader->config->command == COMMAND_EXPLAIN)
        return refuse(loader, "explain needs the crawl's start URL; add --root URL");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (values_has(&loader->values, files[i]))
            return refuse(loader, "%s has no start URL; add one there, or on the command line",
                          values_text(&loader->values, files[i]));
    return refuse(loader,
                  "no start URL; try hallpass -u NAME https://wiki.example.org/, or see hallpass --help");
}

static bool check_browser_use(struct loader *loader)
{
    const struct settings *settings = loader->settings;
    bool needs_browser = settings->browser.render;
    VEC_EACH (identity, &settings->auth.identities)
        needs_browser = needs_browser || (*identity)->login.in_browser;
    return !needs_browser || !settings->browser.no_render ||
           refuse(loader, "--no-render forbids the browser that %s needs; leave one of them out",
                  settings->browser.render ? "--render" : "--browser");
}

static bool check_is_no_file(struct loader *loader, const char *folder, const char *option)
{
    struct stat status;
    bool is_file = folder && (stat(folder, &status) == 0 ? !S_ISDIR(status.st_mode) : errno == ENOTDIR);
    return !is_file ||
           refuse(loader, "cannot make the folder %s, since a file is in the way; name a folder with %s",
                  folder, option);
}

static bool check_folders(struct loader *loader)
{
    const struct output_settings *output = &loader->settings->output;
    return loader->config->command != COMMAND_CRAWL ||
           (check_is_no_file(loader, output->dir, "-o") &&
            check_is_no_file(loader, output->mirror_dir, "--mirror-dir"));
}

static bool load_crawl(struct loader *loader)
{
    struct scope_settings *scope = &loader->settings->scope;
    VEC_PUSH_IN(loader->arena, &scope->chains, (struct chain){0});
    if (!roots_add_given(loader) || !import_files(loader))
        return false;
    if (!scope->roots.count)
        return refuse_without_start(loader);
    fill_plain_settings(loader);
    fill_subject(loader);
    chains_complete(loader);
    if (loader->config->command == COMMAND_LOGIN)
        scope->roots.count = 1;
    return check_folders(loader) && selectors_complete(loader) && push_target_complete(loader) &&
           proxies_complete(loader) && credentials_complete(loader) && check_browser_use(loader);
}

static bool load(struct loader *loader, int argc, char **argv)
{
    struct arguments arguments = {0};
    if (!arguments_read(loader, argc, argv, &arguments))
        return false;
    enum command command = loader->config->command = arguments.command->command;
    if (values_flag(&loader->values, OPTION_HELP))
        return print_with(loader, reference_help);
    if (values_flag(&loader->values, OPTION_VERSION))
        return print_with(loader, write_version);
    if (command == COMMAND_PRINT)
        return print_reference(loader, &arguments);

    if (!set_operands(loader, &arguments) || !values_read_file(loader, OPTION_CONFIG, yaml_file_read) ||
        !set_fallbacks(loader) || !fill_state(loader))
        return false;
    set_log_level(&loader->values);
    return command_reads_state(command) ? load_report(loader, &arguments) : load_crawl(loader);
}

struct config *config_new(int argc, char **argv, struct error *error)
{
    struct owned_config *owned = mem_zeroed(1, sizeof *owned);
    struct loader loader = {
        .config = &owned->config,
        .settings = &owned->config.settings,
        .memory = &owned->memory,
        .arena = &owned->memory.arena,
        .error = error,
    };
    bool ok = load(&loader, argc, argv);
    forget_secret_variables();
    map_release(&loader.site_origins);
    map_release(&loader.started);
    map_release(&loader.warned);
    if (ok)
        return &owned->config;
    config_free(&owned->config);
    return NULL;
}

void config_free(struct config *config)
{
    if (!config)
        return;
    struct owned_config *owned = CONTAINER_OF(config, struct owned_config, config);
    VEC_EACH (regex, &owned->memory.regexes)
        regex_free(*regex);
    VEC_RELEASE(&config->settings.scope.roots);
    map_release(&config->settings.auth.start_domains);
    arena_release(&owned->memory.arena);
    free(owned);
}
