/* `status`, `list` and `routes`, which only read the state. */
#include <jansson.h>

#include "base/log.h"
#include "base/utf8.h"
#include "cli/commands.h"
#include "cli/routes.h"
#include "crawl/folder.h"
#include "frontier/shared.h"
#include "output/text.h"

typedef bool state_reader(const struct config *config, struct frontier *frontier, struct error *error);

static enum fault read_state(const struct config *config, state_reader *read)
{
    const struct settings *settings = &config->settings;
    struct arena arena = {0};
    struct error error;
    const char *folder = settings->output.dir ? folder_state_path(&arena, settings->output.dir) : NULL;
    struct frontier *frontier = frontier_open(&settings->state, folder, FRONTIER_READ, &error);
    bool ok = frontier && read(config, frontier, &error);
    frontier_close(frontier);
    arena_release(&arena);
    return ok ? FAULT_NONE : report_error(&error);
}

/* The workers of a shared job, in both forms. */
struct worker_list {
    json_t *list;
    struct buf lines;
    bool is_working;
};

static json_t *json_text(str bytes)
{
    struct buf text = {0};
    utf8_add_repaired(&text, bytes);
    json_t *string = json_stringn(buf_str(&text).ptr, text.len);
    buf_release(&text);
    return string;
}

static void describe_worker(void *context, const struct worker_status *worker)
{
    struct worker_list *workers = context;
    const char *stage = worker->has_finished ? "finished" : worker->is_working ? "running" : "stopped";
    workers->is_working |= worker->is_working;
    json_array_append_new(
        workers->list, json_pack("{sI so so ss sI sI sI}", "number", (json_int_t)worker->number, "host",
                                 json_text(worker->host), "dir", json_text(worker->dir), "stage", stage,
                                 "done", (json_int_t)worker->completed, "leased", (json_int_t)worker->leased,
                                 "silent_seconds", (json_int_t)worker->silent_seconds));
    buf_printf(&workers->lines, "  worker %-3llu %10llu done, %llu in hand, %s, ",
               (unsigned long long)worker->number, (unsigned long long)worker->completed,
               (unsigned long long)worker->leased, stage);
    log_make_harmless(&workers->lines, worker->host);
    buf_add_char(&workers->lines, ':');
    log_make_harmless(&workers->lines, worker->dir);
    buf_add_char(&workers->lines, '\n');
}

static const char *stage_of(const struct config *config, const struct tally *tally,
                            const struct worker_list *workers)
{
    if (tally->run.is_finished)
        return "finished";
    bool is_running =
        config->settings.state.database ? workers->is_working : folder_is_in_use(config->settings.output.dir);
    return is_running ? "running" : "stopped";
}

static json_t *json_arguments(const argument_list *arguments)
{
    json_t *list = mem_checked(json_array());
    VEC_EACH (argument, arguments)
        json_array_append_new(list, json_text(*argument));
    return list;
}

static json_t *json_gaps(const struct gaps *gaps)
{
    json_t *list = mem_checked(json_array());
    VEC_EACH (item, &gaps->list) {
        const struct gap *gap = *item;
        json_array_append_new(list,
                              json_pack("{so sI ss so so}", "route", json_text(gap->route), "count",
                                        (json_int_t)gap->count, "reason", gap->kind->reason, "example",
                                        json_text(gap->example), "options", json_arguments(&gap->options)));
    }
    return list;
}

static void print_status_json(const struct config *config, const struct tally *tally,
                              const struct worker_list *workers, const struct gaps *gaps)
{
    json_t *status =
        mem_checked(json_pack("{si ss sI}", "run", tally->run.number, "stage",
                              stage_of(config, tally, workers), "pending", (json_int_t)tally->pending));
    if (json_array_size(workers->list))
        json_object_set(status, "workers", workers->list);
    for (enum state state = 0; state < STATE_MENTIONED; state++)
        json_object_set_new(status, state_name(state), json_integer((json_int_t)tally->states[state]));
    json_object_set_new(status, "gaps", json_gaps(gaps));
    json_dumpf(status, stdout, 0);
    putchar('\n');
    json_decref(status);
}

static void print_status_text(const struct config *config, const struct tally *tally,
                              const struct worker_list *workers)
{
    char date[32];
    struct tm parts;
    time_t started_at = tally->run.started_at;
    strftime(date, sizeof date, "%Y-%m-%d %H:%M", localtime_r(&started_at, &parts));
    printf("%s, started %s: %s", tally->run.number > 1 ? "Update" : "Crawl", date,
           stage_of(config, tally, workers));
    if (tally->pending)
        printf(", with %llu URLs to go", (unsigned long long)tally->pending);
    printf("\n");
    for (enum state state = 0; state < STATE_MENTIONED; state++)
        printf("  %-10s %10llu\n", state_name(state), (unsigned long long)tally->states[state]);
    printf("%.*s", STR_ARG(buf_str(&workers->lines)));
}

static bool add_to_gaps(void *gaps, const struct entry *entry, struct error *error)
{
    (void)error;
    gaps_add(gaps, entry);
    return true;
}

static bool print_status(const struct config *config, struct frontier *frontier, struct error *error)
{
    struct tally tally;
    struct gaps gaps = {0};
    struct worker_list workers = {.list = mem_checked(json_array())};
    bool ok = frontier_tally(frontier, &tally, error) &&
              frontier_list_workers(frontier, describe_worker, &workers, error) &&
              (!config->json || frontier_scan(frontier, false, add_to_gaps, &gaps, error));
    gaps_end(&gaps);
    if (ok && config->json)
        print_status_json(config, &tally, &workers, &gaps);
    else if (ok)
        print_status_text(config, &tally, &workers);
    gaps_release(&gaps);
    json_decref(workers.list);
    buf_release(&workers.lines);
    return ok;
}

enum fault command_status(const struct config *config)
{
    return read_state(config, print_status);
}

struct lister {
    struct mirror_shape shape;
    struct buf line, path;
};

static bool print_entry(void *context, const struct entry *entry, struct error *error)
{
    struct lister *lister = context;
    struct buf *line = &lister->line;
    if (entry->state == STATE_MENTIONED)
        return true;
    line->len = lister->path.len = 0;
    buf_add(line, S("{\"url\":"));
    json_add_string(line, entry->url.href);
    buf_printf(line, ",\"state\":\"%s\",\"depth\":%u", state_name(entry->state), entry->discovery.depth);
    if (entry->status)
        buf_printf(line, ",\"status\":%d", entry->status);
    if (entry->reason.text.len) {
        buf_add(line, S(",\"reason\":"));
        json_add_string(line, entry->reason.text);
    }
    if (entry->version.name.len) {
        buf_add(line, S(",\"name\":"));
        json_add_string(line, entry->version.name);
    }
    if (lister->shape.prefix && (entry->version.formats & FORMAT_MIRROR)) {
        buf_add(&lister->path, str_of(lister->shape.prefix));
        output_file_name(&lister->shape.naming, &entry->url, entry->version.suffix, &lister->path);
        buf_add(line, S(",\"path\":"));
        json_add_string(line, buf_str(&lister->path));
    }
    buf_add(line, S("}\n"));
    return fwrite(line->data, 1, line->len, stdout) == line->len ||
           fail_errno(error, "cannot write to stdout");
}

static bool print_list(const struct config *config, struct frontier *frontier, struct error *error)
{
    (void)config;
    struct arena arena = {0};
    struct lister lister = {0};
    bool ok = mirror_shape_read(frontier, &arena, &lister.shape, error) &&
              frontier_scan(frontier, false, print_entry, &lister, error);
    buf_release(&lister.line);
    buf_release(&lister.path);
    arena_release(&arena);
    return ok;
}

enum fault command_list(const struct config *config)
{
    return read_state(config, print_list);
}

static bool print_route_table(const struct config *config, struct frontier *frontier, struct error *error)
{
    return print_routes(frontier, config->json, error);
}

enum fault command_routes(const struct config *config)
{
    return read_state(config, print_route_table);
}
