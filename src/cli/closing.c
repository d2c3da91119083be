#include "cli/closing.h"

#include "base/log.h"
#include "cli/display.h"

enum {
    MAX_ROUTES_SHOWN = 5,
    MAX_GAPS_SHOWN = 10,
};

static void flush_line(struct buf *line)
{
    log_info("%s", buf_cstr(line));
    line->len = 0;
}

/* Appends ", 3 things", or nothing for none. */
static void add_item(struct buf *line, uint64_t count, const char *one, const char *many)
{
    if (!count)
        return;
    buf_add(line, S(", "));
    buf_add_count(line, count);
    buf_printf(line, " %s", count == 1 ? one : many);
}

static const char *verdict_of(const struct summary *summary, bool is_complete)
{
    const struct statistics *stats = &summary->stats;
    if (!is_complete)
        return "Stopped after ";
    return stats->has_content && !stats->failed.count && !stats->gaps.list.count ? "Complete in "
                                                                                 : "Finished in ";
}

static void log_totals(struct buf *line, const struct summary *summary, bool is_complete)
{
    const uint64_t *states = summary->tally.states;
    buf_add(line, str_of(verdict_of(summary, is_complete)));
    add_duration(line, summary->seconds);
    buf_add(line, S(": "));
    buf_add_count(line, states[STATE_STORED]);
    buf_add(line, S(" stored"));
    uint64_t aliases = MIN(summary->stats.aliases, states[STATE_REDIRECT]);
    add_item(line, aliases, "alias", "aliases");
    add_item(line, states[STATE_REDIRECT] - aliases, "redirect", "redirects");
    add_item(line, states[STATE_GONE], "broken link", "broken links");
    add_item(line, states[STATE_FORBIDDEN], "forbidden", "forbidden");
    add_item(line, states[STATE_SKIPPED], "skipped", "skipped");
    add_item(line, states[STATE_FAILED], "failed", "failed");
    add_item(line, is_complete ? 0 : summary->tally.pending, "to go", "to go");
    buf_add(line, S(" ("));
    buf_add_size(line, summary->bytes);
    add_item(line, summary->logins, "login", "logins");
    buf_add(line, S(")."));
    flush_line(line);
}

static void log_changes(struct buf *line, const struct summary *summary)
{
    buf_add(line, S("Since the last run: "));
    buf_add_count(line, summary->stats.changes[CHANGE_NEW].count);
    buf_add(line, S(" new, "));
    buf_add_count(line, summary->stats.changes[CHANGE_CHANGED].count);
    buf_add(line, S(" changed, "));
    buf_add_count(line, summary->stats.changes[CHANGE_GONE].count);
    buf_add(line, S(" gone"));
    add_item(line, summary->pruned, "file removed", "files removed");
    buf_add_char(line, '.');
    flush_line(line);
}

static void log_rest(size_t count, size_t shown)
{
    if (count > shown)
        log_info("%9s  and %zu more in the report", "", count - shown);
}

static void log_failures(struct buf *line, const struct breakdown *failed)
{
    if (failed->groups.count)
        log_info("Failed:");
    for (size_t i = 0; i < MIN(failed->groups.count, MAX_ROUTES_SHOWN); i++) {
        buf_add_count(line, failed->groups.items[i]->count);
        log_info("%9s  %.*s", buf_cstr(line), STR_ARG(failed->groups.items[i]->name));
        line->len = 0;
    }
    log_rest(failed->groups.count, MAX_ROUTES_SHOWN);
}

static void log_route(struct buf *line, str route, str reason, const struct gap *gap)
{
    buf_add_count(line, gap->count);
    log_info("%9s  %.*s: %.*s", buf_cstr(line), STR_ARG(route), STR_ARG(reason));
    line->len = 0;
    if (!str_ends(gap->example, route))
        log_info("%9s  example:  %s", "", gap->example.ptr);
}

static void log_options(struct buf *line, const struct gap *gap)
{
    arguments_write(line, &gap->options);
    if (line->len)
        log_info("%9s  %s: %s", "", gap_options_caption(gap), buf_cstr(line));
    line->len = 0;
}

static void log_gaps(struct buf *line, const struct gaps *gaps)
{
    if (gaps->list.count)
        log_info("Gaps, where the copy probably lacks content:");
    for (size_t i = 0; i < MIN(gaps->list.count, MAX_GAPS_SHOWN); i++) {
        const struct gap *gap = gaps->list.items[i];
        log_route(line, gap->route, str_of(gap->kind->reason), gap);
        log_options(line, gap);
    }
    log_rest(gaps->list.count, MAX_GAPS_SHOWN);
}

static bool is_told_as_gap(const struct gaps *gaps, const struct route_row *row)
{
    for (size_t i = 0; i < MIN(gaps->list.count, MAX_GAPS_SHOWN); i++)
        if (str_eq(gaps->list.items[i]->example, row->left_out.example))
            return true;
    return false;
}

/* A trap may have been cut off with real pages in it, so it comes first. Other sites come last. */
static int rank_of(const struct route_row *row)
{
    if (row->reason.code == REASON_TRAP)
        return 0;
    return route_row_is_elsewhere(row) ? 2 : 1;
}

static int compare_left_out(const void *a, const void *b)
{
    const struct route_row *left = *(const struct route_row *const *)a,
                           *right = *(const struct route_row *const *)b;
    if (rank_of(left) != rank_of(right))
        return COMPARE(rank_of(left), rank_of(right));
    return left->left_out.count != right->left_out.count
               ? COMPARE(right->left_out.count, left->left_out.count)
               : str_compare(left->example, right->example);
}

static void log_left_out(struct buf *line, const struct statistics *stats)
{
    VEC(const struct route_row *) rows = {0};
    VEC_EACH (row, &stats->routes.rows)
        if ((*row)->skipped && !is_told_as_gap(&stats->gaps, *row))
            VEC_PUSH(&rows, *row);
    if (!rows.count)
        return;
    qsort(rows.items, rows.count, sizeof(const struct route_row *), compare_left_out);
    log_info("The largest routes left out:");
    for (size_t i = 0; i < MIN(rows.count, MAX_ROUTES_SHOWN); i++) {
        const struct route_row *row = rows.items[i];
        log_route(line, row->route, route_row_cause(row), &row->left_out);
        if (!gap_options_may_act(&row->left_out)) /* an action that is no gap is better left alone */
            log_options(line, &row->left_out);
    }
    log_rest(rows.count, MAX_ROUTES_SHOWN);
    VEC_RELEASE(&rows);
}

static void log_pages_with_keys(const struct examples *pages)
{
    if (pages->count)
        log_info("These pages look as if they show a key, which is in the copy; --exclude keeps a page out:");
    for (size_t i = 0; i < MIN(pages->count, MAX_EXAMPLES); i++)
        log_info("%9s  %s", "", pages->urls[i].ptr);
    if (pages->count > MAX_EXAMPLES)
        log_info("%9s  and %llu more", "", (unsigned long long)(pages->count - MAX_EXAMPLES));
}

static void log_outputs(const struct output_settings *output)
{
    static const struct {
        enum format format;
        const char *what, *name;
    } outputs[] = {
        {FORMAT_WARC, "Archive:", "warc/"},         {FORMAT_WACZ, "Replay:", "crawl.wacz"},
        {FORMAT_JSONL, "Text:", "pages.jsonl"},     {FORMAT_SOIF, "Summaries:", "objects.soif"},
        {FORMAT_CHUNKS, "Chunks:", "chunks.jsonl"}, {FORMAT_MIRROR, "Open:", "index.html"},
    };
    str dir = str_of(output->dir);
    if (dir.len > 1 && str_ends(dir, S("/")))
        dir.len--;
    log_info("%-10s %.*s/report.html", "Report:", STR_ARG(dir));
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (output->formats & outputs[i].format)
            log_info("%-10s %.*s/%s", outputs[i].what, STR_ARG(dir), outputs[i].name);
    if (output->formats & FORMAT_SEARCH)
        log_info("%-10s hallpass search %.*s QUERY", "Search:", STR_ARG(dir));
}

void log_summary(const struct settings *settings, const struct summary *summary, bool is_complete)
{
    struct buf line = {0};
    log_totals(&line, summary, is_complete);
    log_pages_with_keys(&summary->pages_with_keys);
    bool has_more_to_say =
        summary->stats.has_content || !summary->start_problem.len || summary->stats.skipped.count;
    if (is_complete && has_more_to_say) {
        if (summary->tally.run.number > 1)
            log_changes(&line, summary);
        log_failures(&line, &summary->stats.failed);
        log_left_out(&line, &summary->stats);
        if (summary->empty_pages && !settings->browser.render)
            log_info("%llu of the pages look empty without JavaScript; --render runs it.",
                     (unsigned long long)summary->empty_pages);
        log_gaps(&line, &summary->stats.gaps);
        if (summary->tally.states[STATE_STORED])
            log_outputs(&settings->output);
    }
    buf_release(&line);
}
