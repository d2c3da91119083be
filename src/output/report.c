/* report.html and index.html. */
#include <unistd.h>

#include "output/chart.h"
#include "output/html.h"
#include "output/names.h"
#include "output/sink.h"
#include "output/survey.h"

enum {
    SHOWN_URL_LENGTH = 300,
    OPEN_LIST_LENGTH = 12, /* longer lists start folded */
    START_LIMIT = 1000,
};

struct report {
    const struct venue *venue;
    const struct run_story *story;
    struct survey survey;
    struct outfile file;
    struct buf *out; /* what is pending in `file` */
    struct buf scratch;
};

/* --- Pieces. --- */

static void add_url(struct report *report, const struct url *url)
{
    html_add_text(report->out, str_head(url->href, SHOWN_URL_LENGTH));
    if (url->href.len > SHOWN_URL_LENGTH)
        buf_add(report->out, S("…"));
}

static bool has_file(const struct entry *entry)
{
    return entry->copy.formats & FORMAT_MIRROR;
}

static void add_href(struct report *report, const struct entry *entry)
{
    report->scratch.len = 0;
    venue_add_path(report->venue, entry, &report->scratch);
    buf_add(report->out, S(" href=\""));
    path_add_as_url(report->out, buf_str(&report->scratch));
    buf_add_char(report->out, '"');
}

/* Only copies are links: a click on a skipped URL could log out or delete something. */
static void add_entry(struct report *report, const struct entry *entry)
{
    if (has_file(entry)) {
        buf_add(report->out, S("<a"));
        add_href(report, entry);
        buf_add_char(report->out, '>');
    }
    add_url(report, &entry->url);
    buf_add(report->out, has_file(entry) ? S("</a>") : S(""));
}

static void add_rest(struct report *report, uint64_t count, size_t shown)
{
    if (count <= shown)
        return;
    buf_add(report->out, S("<li class=\"faint\">and "));
    html_add_count(report->out, count - shown);
    buf_add(report->out, S(" more</li>\n"));
}

static void add_group(struct report *report, str name, const struct sampled_group *group, bool may_be_open,
                      bool with_size)
{
    struct buf *out = report->out;
    buf_printf(out, "<details%s><summary><span>",
               may_be_open && group->count <= OPEN_LIST_LENGTH ? " open" : "");
    html_add_text(out, name);
    buf_add(out, S("</span> "));
    if (with_size) {
        buf_add(out, S("<small>"));
        buf_add_size(out, group->bytes);
        buf_add(out, S("</small> "));
    }
    buf_add(out, S("<b>"));
    html_add_count(out, group->count);
    buf_add(out, S("</b></summary>\n<ul>\n"));
    VEC_EACH (sample, &group->samples) {
        buf_add(out, S("<li>"));
        add_entry(report, &sample->entry);
        buf_add(out, S("</li>\n"));
    }
    add_rest(report, group->count, group->samples.count);
    buf_add(out, S("</ul></details>\n"));
}

static void begin_section(struct report *report, const char *id, const char *heading, const char *note)
{
    buf_printf(report->out, "<h2 id=\"%s\">%s</h2>\n<p>%s</p>\n<div class=\"card\">\n", id, heading, note);
}

static void end_section(struct report *report)
{
    buf_add(report->out, S("</div>\n"));
}

static void add_breakdown(struct report *report, const struct breakdown *breakdown, const char *id,
                          const char *heading, const char *note)
{
    if (!breakdown->count)
        return;
    bool is_stored = breakdown == &report->survey.stored;
    begin_section(report, id, heading, note);
    VEC_EACH (group, &breakdown->groups)
        add_group(report, (*group)->name, *group, !is_stored, is_stored);
    end_section(report);
}

/* --- The top of both pages. --- */

static bool begin_page(struct report *report, const char *name, const char *kind, struct error *error)
{
    const struct run_story *story = report->story;
    if (!venue_open_draft(report->venue, name, &report->file, error))
        return false;
    report->scratch.len = 0;
    buf_add(&report->scratch, story->start_count ? url_host(&story->starts[0].url) : S("hallpass"));
    for (size_t i = 1; i < story->start_count; i++) {
        if (!str_eq(url_host(&story->starts[i].url), url_host(&story->starts[0].url))) {
            buf_add(&report->scratch, S(" and others"));
            break;
        }
    }
    html_begin(report->out, kind, buf_str(&report->scratch));
    return true;
}

static bool end_page(struct report *report, struct error *error)
{
    html_end(report->out);
    return venue_publish(report->venue, &report->file, error);
}

static void add_verdict(struct report *report)
{
    const struct run_story *story = report->story;
    struct buf *out = report->out;
    if (!story->is_complete)
        buf_add(out, S("<p><b class=\"warn\">Unfinished:</b> the same command resumes it"));
    else if (report->survey.failed.count)
        buf_add(out, S("<p><b class=\"bad\">Finished, with failures</b>"));
    else if (!report->survey.stored.count)
        buf_add(out, S("<p><b class=\"bad\">Nothing was stored</b>"));
    else
        buf_add(out, S("<p><b class=\"good\">Complete</b>"));
    char date[64] = "";
    struct tm parts = {0};
    strftime(date, sizeof date, "%e %B %Y, %H:%M UTC", gmtime_r(&(time_t){story->started_at}, &parts));
    buf_printf(out, " · run %u, begun on %s", report->venue->options.run, date);
    if (story->moment_count) {
        buf_add(out, S(" · "));
        html_add_duration(out, story->moments[story->moment_count - 1].seconds);
    }
    buf_add(out, S("</p>\n"));
}

static void add_tile(struct report *report, uint64_t count, const char *label, const char *section,
                     const char *tone)
{
    buf_add(report->out, S("<a"));
    if (count && section)
        buf_printf(report->out, " href=\"report.html#%s\"", section);
    buf_printf(report->out, "><b class=\"%s\">", count ? tone : "faint");
    html_add_count(report->out, count);
    buf_printf(report->out, "</b> %s</a>\n", label);
}

static void add_totals(struct report *report)
{
    const struct survey *survey = &report->survey;
    add_verdict(report);
    report->scratch.len = 0;
    buf_add(&report->scratch, S("stored, "));
    buf_add_size(&report->scratch, survey->stored.bytes);
    buf_add(report->out, S("<div class=\"tiles\">\n"));
    add_tile(report, survey->stored.count, buf_cstr(&report->scratch), "stored", "good");
    add_tile(report, survey->redirects, "redirected", NULL, "plain");
    add_tile(report, survey->skipped.count, "skipped", "skipped", "plain");
    add_tile(report, survey->broken.count, "broken", "broken", "warn");
    if (survey->forbidden.count)
        add_tile(report, survey->forbidden.count, "forbidden", "forbidden", "warn");
    add_tile(report, survey->failed.count, "failed", "failed", "bad");
    if (survey->queued)
        add_tile(report, survey->queued, "queued", NULL, "plain");
    buf_add(report->out, S("</div>\n"));
}

/* --- report.html --- */

static void add_progress(struct report *report)
{
    const struct run_story *story = report->story;
    if (!story->moment_count)
        return;
    const struct moment *last = &story->moments[story->moment_count - 1];
    struct buf *note = &report->scratch;
    note->len = 0;
    buf_add(note, S("Pages fetched, with "));
    buf_add_size(note, last->bytes);
    buf_add(note, S(" received."));
    if (last->logins) {
        buf_add(note, S(" <span class=\"warn\">●</span> marks a login: "));
        html_add_count(note, last->logins);
        buf_add(note, S(" in all."));
    }
    begin_section(report, "progress", "Over time", buf_cstr(note));
    chart_add(report->out, story->moments, story->moment_count);
    end_section(report);
}

static void add_changes(struct report *report)
{
    static const char *const names[] = {
        [CHANGE_NEW] = "New", [CHANGE_CHANGED] = "Changed", [CHANGE_GONE] = "Gone"};
    const struct sampled_group *changes = report->survey.changes;
    if (report->venue->options.run <= 1)
        return;
    bool has_changes =
        changes[CHANGE_NEW].count || changes[CHANGE_CHANGED].count || changes[CHANGE_GONE].count;
    if (!has_changes) {
        buf_add(report->out, S("<h2 id=\"changes\">Changes</h2>\n<p>None since the run before.</p>\n"));
        return;
    }
    bool has_text = report->venue->options.settings->formats & (FORMAT_JSONL | FORMAT_SOIF);
    begin_section(report, "changes", "Changes",
                  has_text ? "Since the run before: pages by their text, other files by their bytes."
                           : "Since the run before, byte for byte.");
    for (int change = CHANGE_NEW; change <= CHANGE_GONE; change++)
        if (changes[change].count)
            add_group(report, str_of(names[change]), &changes[change], true, false);
    end_section(report);
}

static void add_broken_link(struct report *report, const struct sample *broken)
{
    struct buf *out = report->out;
    buf_printf(out, "<tr><td class=\"warn\">%d</td> <td>", broken->entry.status);
    add_entry(report, &broken->entry);
    buf_add(out, S("</td> <td><ul>\n"));
    VEC_EACH (holder, &broken->holders) {
        buf_add(out, S("<li>"));
        add_entry(report, holder);
        buf_add(out, holder->state == STATE_REDIRECT ? S(" <span class=\"faint\">redirects</span>") : S(""));
        buf_add(out, S("</li>\n"));
    }
    add_rest(report, broken->holder_count, broken->holders.count);
    if (!broken->holder_count)
        buf_add(out, S("<li class=\"faint\">no stored page</li>\n"));
    buf_add(out, S("</ul></td></tr>\n"));
}

static void add_broken_links(struct report *report)
{
    const struct sampled_group *broken = &report->survey.broken;
    if (!broken->count)
        return;
    begin_section(report, "broken", "Broken links", "The site says that these do not exist.");
    buf_add(report->out, S("<table>\n<tr><th>Status</th> <th>URL</th> <th>Linked from</th></tr>\n"));
    VEC_EACH (sample, &broken->samples)
        add_broken_link(report, sample);
    if (broken->count > broken->samples.count) {
        buf_add(report->out, S("<tr><td></td><td colspan=\"2\"><ul>"));
        add_rest(report, broken->count, broken->samples.count);
        buf_add(report->out, S("</ul></td></tr>\n"));
    }
    buf_add(report->out, S("</table>\n"));
    end_section(report);
}

static bool write_report(struct report *report, struct error *error)
{
    const struct survey *survey = &report->survey;
    if (!begin_page(report, "report.html", "Crawl report", error))
        return false;
    add_totals(report);
    add_progress(report);
    add_breakdown(report, &survey->failed, "failed", "Failed",
                  "The next run tries these again. An earlier copy of them is kept.");
    add_changes(report);
    add_breakdown(report, &survey->skipped, "skipped", "Skipped", "By the rule that left them out.");
    add_breakdown(report, &survey->forbidden, "forbidden", "Forbidden",
                  "The login worked, and the site refused these to it.");
    add_broken_links(report);
    add_breakdown(report, &survey->stored, "stored", "Stored", "By type.");
    return end_page(report, error);
}

/* --- index.html --- */

static void add_start(struct report *report, const struct entry *start)
{
    buf_add(report->out, has_file(start) ? S("<a class=\"way\"") : S("<div class=\"way\""));
    if (has_file(start))
        add_href(report, start);
    buf_add_char(report->out, '>');
    add_url(report, &start->url);
    if (start->state != STATE_STORED) {
        buf_printf(report->out, " <small>%s%s", state_name(start->state), start->reason.len ? ": " : "");
        html_add_text(report->out, start->reason);
        buf_add(report->out, S("</small>"));
    }
    buf_add(report->out, has_file(start) ? S("</a>\n") : S("</div>\n"));
}

static void add_other_files(struct report *report)
{
    static const struct {
        const char *name, *note;
    } files[] = {
        {"report.html", "What was stored, changed, skipped and failed, and why"},
        {"crawl.wacz", "The archive with its index, for replay"},
        {"warc/", "Requests and responses, as WARC files"},
        {"pages.jsonl", "Each page as Markdown, for a search index"},
        {"changes.jsonl", "The pages that are new, changed and gone"},
        {"objects.soif", "Harvest summaries"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        report->scratch.len = 0;
        buf_printf(&report->scratch, "%s/%s", report->venue->dir, files[i].name);
        if (access(buf_cstr(&report->scratch), F_OK) == 0)
            buf_printf(report->out, "<a class=\"way\" href=\"%s\">%s <small>%s</small></a>\n", files[i].name,
                       files[i].name, files[i].note);
    }
}

static bool write_index(struct report *report, struct error *error)
{
    const struct run_story *story = report->story;
    if (!begin_page(report, "index.html", "Offline copy", error))
        return false;
    add_totals(report);
    bool is_mirrored = report->venue->options.settings->formats & FORMAT_MIRROR;
    begin_section(report, "start", "Start pages",
                  is_mirrored ? "They open from disk, with no network and no login."
                              : "Add <code>mirror</code> to <code>--format</code> to browse them from disk.");
    for (size_t i = 0; i < MIN(story->start_count, START_LIMIT); i++)
        add_start(report, &story->starts[i]);
    if (story->start_count > START_LIMIT) {
        buf_add(report->out, S("<ul>"));
        add_rest(report, story->start_count, START_LIMIT);
        buf_add(report->out, S("</ul>\n"));
    }
    end_section(report);
    begin_section(report, "files", "In this folder", "What else the crawl has made.");
    add_other_files(report);
    end_section(report);
    return end_page(report, error);
}

/* --- The sink. --- */

static void *open_report(const struct venue *venue, struct sink_mark *mark, struct error *error)
{
    (void)mark, (void)error;
    struct report *report = mem_zeroed(1, sizeof *report);
    report->venue = venue;
    report->out = &report->file.pending;
    return report;
}

static void close_report(void *self)
{
    struct report *report = self;
    survey_release(&report->survey);
    outfile_release(&report->file);
    buf_release(&report->scratch);
    free(report);
}

static bool begin(void *self, struct error *error)
{
    (void)error;
    survey_release(&((struct report *)self)->survey);
    return true;
}

static bool visit(void *self, const struct entry *entry, struct error *error)
{
    (void)error;
    survey_add(&((struct report *)self)->survey, entry);
    return true;
}

static bool finish(void *self, const struct catalog *catalog, const struct run_story *story,
                   struct error *error)
{
    struct report *report = self;
    report->story = story;
    return survey_end(&report->survey, catalog, error) && write_report(report, error) &&
           write_index(report, error);
}

const struct sink_type report_sink = {
    .open = open_report,
    .close = close_report,
    .begin = begin,
    .visit = visit,
    .finish = finish,
};
