#include "cli/closing.h"

#include "base/log.h"
#include "cli/display.h"

enum {
    MAX_REASONS = 5,
    MAX_DIRECTORIES = 3,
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

static void log_totals(struct buf *line, const struct summary *summary, bool is_complete)
{
    const uint64_t *states = summary->tally.states;
    buf_add(line, is_complete ? S("Done in ") : S("Stopped after "));
    add_duration(line, summary->seconds);
    buf_add(line, S(": "));
    buf_add_count(line, states[STATE_STORED]);
    buf_add(line, S(" stored"));
    add_item(line, states[STATE_REDIRECT], "redirect", "redirects");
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

/* A trap limit may have cut off real pages, so its group is always shown. */
static bool is_cut_off(const struct sampled_group *group)
{
    return str_find(group->name, S("--no-trap-limits")) != STR_NONE;
}

static void log_groups(struct buf *line, const char *heading, const struct breakdown *breakdown,
                       size_t max_shown)
{
    size_t omitted = 0;
    if (breakdown->groups.count)
        log_info("%s", heading);
    for (size_t i = 0; i < breakdown->groups.count; i++) {
        const struct sampled_group *group = breakdown->groups.items[i];
        if (i >= max_shown && !is_cut_off(group)) {
            omitted++;
            continue;
        }
        buf_add_count(line, group->count);
        log_info("%9s  %.*s", buf_cstr(line), STR_ARG(group->name));
        line->len = 0;
    }
    if (omitted)
        log_info("%9s  and %zu more in the report", "", omitted);
}

static void log_gap(struct buf *line, const struct gap *gap)
{
    buf_add_count(line, gap->count);
    log_info("%9s  %.*s: %s", buf_cstr(line), STR_ARG(gap->route), gap->kind->reason);
    line->len = 0;
    if (!str_eq(gap->example, gap->route))
        log_info("%9s  as %s", "", gap->example.ptr);
    arguments_write(line, &gap->options);
    if (line->len)
        log_info("%9s  add %s", "", buf_cstr(line));
    line->len = 0;
}

static void log_gaps(struct buf *line, const struct gaps *gaps)
{
    if (gaps->list.count)
        log_info("Gaps, where the copy probably lacks content:");
    for (size_t i = 0; i < MIN(gaps->list.count, MAX_GAPS_SHOWN); i++)
        log_gap(line, gaps->list.items[i]);
    if (gaps->list.count > MAX_GAPS_SHOWN)
        log_info("%9s  and %zu more in the report", "", gaps->list.count - MAX_GAPS_SHOWN);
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
        {FORMAT_WARC, "Archive:", "warc/"},     {FORMAT_WACZ, "Replay:", "crawl.wacz"},
        {FORMAT_JSONL, "Text:", "pages.jsonl"}, {FORMAT_SOIF, "Summaries:", "objects.soif"},
        {FORMAT_MIRROR, "Open:", "index.html"},
    };
    str dir = str_of(output->dir);
    if (dir.len > 1 && str_ends(dir, S("/")))
        dir.len--;
    log_info("%-10s %.*s/report.html", "Report:", STR_ARG(dir));
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (output->formats & outputs[i].format)
            log_info("%-10s %.*s/%s", outputs[i].what, STR_ARG(dir), outputs[i].name);
}

void log_summary(const struct settings *settings, const struct summary *summary, bool is_complete)
{
    struct buf line = {0};
    log_totals(&line, summary, is_complete);
    log_pages_with_keys(&summary->pages_with_keys);
    bool has_more_to_say =
        summary->stats.has_content || !summary->start_problem.len || summary->stats.directories.count;
    if (is_complete && has_more_to_say) {
        if (summary->tally.run.number > 1)
            log_changes(&line, summary);
        log_groups(&line, "Failed:", &summary->stats.failed, MAX_REASONS);
        log_groups(&line, "Skipped:", &summary->stats.skipped, MAX_REASONS);
        log_groups(&line, "The largest directories left out, which --allow-up would take:",
                   &summary->stats.directories, MAX_DIRECTORIES);
        if (summary->empty_pages && !settings->browser.render)
            log_info("%llu of the pages look empty without JavaScript; --render runs it.",
                     (unsigned long long)summary->empty_pages);
        log_gaps(&line, &summary->stats.gaps);
        if (summary->tally.states[STATE_STORED])
            log_outputs(&settings->output);
    }
    buf_release(&line);
}
