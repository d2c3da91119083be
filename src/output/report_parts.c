/* What report.html and index.html have in common. */
#include "output/names.h"
#include "output/report_private.h"

enum {
    SHOWN_URL_LENGTH = 300
};

void report_add_address(struct report *report, str address)
{
    html_add_text(report->out, str_head(address, SHOWN_URL_LENGTH));
    if (address.len > SHOWN_URL_LENGTH)
        buf_add(report->out, S("…"));
}

void report_add_url(struct report *report, const struct url *url)
{
    report_add_address(report, url->href);
}

void report_add_href(struct report *report, const struct entry *entry)
{
    report->scratch.len = 0;
    output_dirs_add_path(report->dirs, entry, &report->scratch);
    buf_add(report->out, S(" href=\""));
    path_add_as_url(report->out, buf_str(&report->scratch));
    buf_add_char(report->out, '"');
}

void report_add_rest(struct report *report, uint64_t count, size_t shown)
{
    if (count <= shown)
        return;
    buf_add(report->out, S("<li class=\"faint\">and "));
    buf_add_count(report->out, count - shown);
    buf_add(report->out, S(" more</li>\n"));
}

void report_begin_section(struct report *report, const char *id, const char *heading, const char *note)
{
    buf_printf(report->out, "<h2 id=\"%s\">%s</h2>\n<p>%s</p>\n<div class=\"card\">\n", id, heading, note);
}

void report_end_section(struct report *report)
{
    buf_add(report->out, S("</div>\n"));
}

bool report_begin_page(struct report *report, const char *name, const char *kind, struct error *error)
{
    const struct run_info *info = report->info;
    if (!output_dirs_open_draft(report->dirs, name, &report->file, error))
        return false;
    report->scratch.len = 0;
    buf_add(&report->scratch, info->start_count ? url_host(&info->starts[0].url) : S("hallpass"));
    for (size_t i = 1; i < info->start_count; i++) {
        if (!str_eq(url_host(&info->starts[i].url), url_host(&info->starts[0].url))) {
            buf_add(&report->scratch, S(" and others"));
            break;
        }
    }
    html_begin(report->out, kind, buf_str(&report->scratch));
    return true;
}

bool report_end_page(struct report *report, struct error *error)
{
    html_end(report->out);
    return output_dirs_publish(report->dirs, &report->file, error);
}

static void add_verdict(struct report *report)
{
    const struct run_info *info = report->info;
    struct buf *out = report->out;
    if (!info->is_complete)
        buf_add(out, S("<p><b class=\"warn\">Unfinished:</b> the same command resumes it"));
    else if (report->info->stats->failed.count)
        buf_add(out, S("<p><b class=\"bad\">Finished, with failures</b>"));
    else if (!report->info->stats->stored.count)
        buf_add(out, S("<p><b class=\"bad\">Nothing was stored</b>"));
    else if (report->info->stats->gaps.list.count)
        buf_add(out, S("<p><b class=\"warn\">Finished, with gaps</b>"));
    else
        buf_add(out, S("<p><b class=\"good\">Complete</b>"));
    char date[64] = "";
    struct tm parts = {0};
    strftime(date, sizeof date, "%e %B %Y, %H:%M UTC", gmtime_r(&(time_t){info->started_at}, &parts));
    buf_printf(out, " · run %u, begun on %s", report->dirs->options.run, date);
    if (info->sample_count) {
        buf_add(out, S(" · "));
        html_add_duration(out, info->samples[info->sample_count - 1].seconds);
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
    buf_add_count(report->out, count);
    buf_printf(report->out, "</b> %s</a>\n", label);
}

void report_add_totals(struct report *report)
{
    const struct statistics *stats = report->info->stats;
    add_verdict(report);
    report->scratch.len = 0;
    buf_add(&report->scratch, S("stored, "));
    buf_add_size(&report->scratch, stats->stored.bytes);
    buf_add(report->out, S("<div class=\"tiles\">\n"));
    add_tile(report, stats->stored.count, buf_cstr(&report->scratch), "stored", "good");
    if (stats->aliases)
        add_tile(report, stats->aliases, "aliases", "routes", "plain");
    add_tile(report, stats->redirects, "redirected", NULL, "plain");
    add_tile(report, stats->skipped.count, "skipped", "skipped", "plain");
    add_tile(report, stats->broken.count, "broken", "broken", "warn");
    if (stats->forbidden.count)
        add_tile(report, stats->forbidden.count, "forbidden", "forbidden", "warn");
    add_tile(report, stats->failed.count, "failed", "failed", "bad");
    if (stats->gaps.list.count)
        add_tile(report, stats->gaps.list.count, stats->gaps.list.count == 1 ? "gap" : "gaps", "gaps",
                 "warn");
    if (stats->queued)
        add_tile(report, stats->queued, "queued", NULL, "plain");
    buf_add(report->out, S("</div>\n"));
}
