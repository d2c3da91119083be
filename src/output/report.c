/* report.html: what was stored, changed, skipped and failed, and why. */
#include "base/log.h"
#include "output/chart.h"
#include "output/foreign_files.h"
#include "output/report_private.h"

enum {
    OPEN_LIST_LENGTH = 12, /* longer lists start folded */
    MAX_NAME_LENGTH = 1000,
};

/* Only copies are links: a click on a skipped URL could log out or delete something. */
static void add_entry(struct report *report, const struct entry *entry)
{
    if (has_file(entry)) {
        buf_add(report->out, S("<a"));
        report_add_href(report, entry);
        buf_add_char(report->out, '>');
    }
    report_add_url(report, &entry->url);
    buf_add(report->out, has_file(entry) ? S("</a>") : S(""));
}

static void add_group(struct report *report, str name, const struct sampled_group *group, bool may_be_open,
                      bool with_size)
{
    struct buf *out = report->out;
    buf_printf(out, "<details%s><summary><span>",
               may_be_open && group->count <= OPEN_LIST_LENGTH ? " open" : "");
    html_add_text(out, str_head(name, MAX_NAME_LENGTH));
    buf_add(out, S("</span> "));
    if (with_size) {
        buf_add(out, S("<small>"));
        buf_add_size(out, group->bytes);
        buf_add(out, S("</small> "));
    }
    buf_add(out, S("<b>"));
    buf_add_count(out, group->count);
    buf_add(out, S("</b></summary>\n<ul>\n"));
    VEC_EACH (sample, &group->samples) {
        buf_add(out, S("<li>"));
        add_entry(report, &sample->entry);
        buf_add(out, S("</li>\n"));
    }
    report_add_rest(report, group->count, group->samples.count);
    buf_add(out, S("</ul></details>\n"));
}

static void add_breakdown(struct report *report, const struct breakdown *breakdown, const char *id,
                          const char *heading, const char *note)
{
    if (!breakdown->count)
        return;
    bool is_stored = breakdown == &report->info->stats->stored;
    report_begin_section(report, id, heading, note);
    VEC_EACH (group, &breakdown->groups)
        if ((*group)->samples.count)
            add_group(report, (*group)->name, *group, !is_stored, is_stored);
    if (breakdown->others.count)
        add_group(report, S("others"), &breakdown->others, !is_stored, is_stored);
    report_end_section(report);
}

static void add_progress(struct report *report)
{
    const struct run_info *info = report->info;
    if (!info->sample_count)
        return;
    const struct progress_sample *last = &info->samples[info->sample_count - 1];
    struct buf *note = &report->scratch;
    note->len = 0;
    buf_add(note, S("Pages fetched, with "));
    buf_add_size(note, last->bytes);
    buf_add(note, S(" received."));
    if (last->logins) {
        buf_add(note, S(" <span class=\"warn\">●</span> marks a login: "));
        buf_add_count(note, last->logins);
        buf_add(note, S(" in all."));
    }
    report_begin_section(report, "progress", "Over time", buf_cstr(note));
    chart_add(report->out, info->samples, info->sample_count);
    report_end_section(report);
}

static void add_changes(struct report *report)
{
    static const char *const names[] = {
        [CHANGE_NEW] = "New", [CHANGE_CHANGED] = "Changed", [CHANGE_GONE] = "Gone"};
    const struct sampled_group *changes = report->info->stats->changes;
    if (report->dirs->options.run <= 1)
        return;
    bool has_changes =
        changes[CHANGE_NEW].count || changes[CHANGE_CHANGED].count || changes[CHANGE_GONE].count;
    if (!has_changes) {
        buf_add(report->out, S("<h2 id=\"changes\">Changes</h2>\n<p>None since the run before.</p>\n"));
        return;
    }
    bool has_text = report->dirs->options.settings->formats & (FORMAT_JSONL | FORMAT_SOIF);
    report_begin_section(report, "changes", "Changes",
                         has_text ? "Since the run before: pages by their text, other files by their bytes."
                                  : "Since the run before, byte for byte.");
    for (int change = CHANGE_NEW; change <= CHANGE_GONE; change++)
        if (changes[change].count)
            add_group(report, str_of(names[change]), &changes[change], true, false);
    report_end_section(report);
}

static void add_broken_link(struct report *report, const struct sample *broken)
{
    struct buf *out = report->out;
    buf_printf(out, "<tr><td class=\"warn\">%d</td> <td>", broken->entry.status);
    add_entry(report, &broken->entry);
    buf_add(out, S("</td> <td><ul>\n"));
    VEC_EACH (referrer, &broken->referrers) {
        buf_add(out, S("<li>"));
        add_entry(report, referrer);
        buf_add(out,
                referrer->state == STATE_REDIRECT ? S(" <span class=\"faint\">redirects</span>") : S(""));
        buf_add(out, S("</li>\n"));
    }
    report_add_rest(report, broken->referrer_count, broken->referrers.count);
    if (!broken->referrer_count)
        buf_add(out, S("<li class=\"faint\">no stored page</li>\n"));
    buf_add(out, S("</ul></td></tr>\n"));
}

static void add_broken_links(struct report *report)
{
    const struct sampled_group *broken = &report->info->stats->broken;
    if (!broken->count)
        return;
    report_begin_section(report, "broken", "Broken links", "The site says that these do not exist.");
    buf_add(report->out, S("<table>\n<tr><th>Status</th> <th>URL</th> <th>Linked from</th></tr>\n"));
    VEC_EACH (sample, &broken->samples)
        add_broken_link(report, sample);
    if (broken->count > broken->samples.count) {
        buf_add(report->out, S("<tr><td></td><td colspan=\"2\"><ul>"));
        report_add_rest(report, broken->count, broken->samples.count);
        buf_add(report->out, S("</ul></td></tr>\n"));
    }
    buf_add(report->out, S("</table>\n"));
    report_end_section(report);
}

static bool write_report(struct report *report, struct error *error)
{
    const struct statistics *stats = report->info->stats;
    if (!report_begin_page(report, "report.html", "Crawl report", error))
        return false;
    report_add_totals(report);
    report_add_gaps(report);
    add_progress(report);
    add_breakdown(report, &stats->failed, "failed", "Failed",
                  "The next run tries these again. An earlier copy of them is kept.");
    add_changes(report);
    report_add_routes(report);
    add_breakdown(report, &stats->skipped, "skipped", "Skipped", "By the rule that left them out.");
    add_breakdown(report, &stats->forbidden, "forbidden", "Forbidden",
                  "The login worked, and the site refused these to it.");
    add_broken_links(report);
    add_breakdown(report, &stats->stored, "stored", "Stored", "By type.");
    return report_end_page(report, error);
}

/* --- The sink. --- */

static void *open_report(const struct output_dirs *dirs, struct sink_checkpoint *checkpoint,
                         struct error *error)
{
    (void)checkpoint, (void)error;
    struct report *report = mem_zeroed(1, sizeof *report);
    report->dirs = dirs;
    report->out = &report->file.pending;
    return report;
}

static void close_report(void *self)
{
    struct report *report = self;
    outfile_release(&report->file);
    buf_release(&report->scratch);
    free(report);
}

static bool is_taken(const struct report *report, const char *name)
{
    bool exists = foreign_page_exists(report->dirs->dir, name);
    if (exists)
        log_warning("%s/%s is not the page that hallpass wrote, so it is left as it is", report->dirs->dir,
                    name);
    return exists;
}

static bool finish(void *self, const struct run_info *info, struct error *error)
{
    struct report *report = self;
    report->info = info;
    return (is_taken(report, "report.html") || write_report(report, error)) &&
           (is_taken(report, "index.html") || report_write_index(report, error));
}

const struct sink_type report_sink = {
    .open = open_report,
    .close = close_report,
    .finish = finish,
};
