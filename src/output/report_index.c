/* index.html: the entry page of the copy. */
#include <unistd.h>

#include "output/report_private.h"

enum {
    START_LIMIT = 1000
};

static void add_start(struct report *report, const struct entry *start)
{
    buf_add(report->out, has_file(start) ? S("<a class=\"way\"") : S("<div class=\"way\""));
    if (has_file(start))
        report_add_href(report, start);
    buf_add_char(report->out, '>');
    report_add_url(report, &start->url);
    if (start->state != STATE_STORED) {
        buf_printf(report->out, " <small>%s%s", state_name(start->state), start->reason.text.len ? ": " : "");
        html_add_text(report->out, start->reason.text);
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
        {"journal.jsonl", "The changes of all runs, in order"},
        {"objects.soif", "Harvest summaries"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        report->scratch.len = 0;
        buf_printf(&report->scratch, "%s/%s", report->dirs->dir, files[i].name);
        if (access(buf_cstr(&report->scratch), F_OK) == 0)
            buf_printf(report->out, "<a class=\"way\" href=\"%s\">%s <small>%s</small></a>\n", files[i].name,
                       files[i].name, files[i].note);
    }
}

bool report_write_index(struct report *report, struct error *error)
{
    const struct run_info *info = report->info;
    if (!report_begin_page(report, "index.html", "Offline copy", error))
        return false;
    report_add_totals(report);
    bool is_mirrored = report->dirs->options.settings->formats & FORMAT_MIRROR;
    report_begin_section(report, "start", "Start pages",
                         is_mirrored
                             ? "They open from disk, with no network and no login."
                             : "Add <code>mirror</code> to <code>--format</code> to browse them from disk.");
    for (size_t i = 0; i < MIN(info->start_count, START_LIMIT); i++)
        add_start(report, &info->starts[i]);
    if (info->start_count > START_LIMIT) {
        buf_add(report->out, S("<ul>"));
        report_add_rest(report, info->start_count, START_LIMIT);
        buf_add(report->out, S("</ul>\n"));
    }
    report_end_section(report);
    report_begin_section(report, "files", "In this folder", "What else the crawl has made.");
    add_other_files(report);
    report_end_section(report);
    return report_end_page(report, error);
}
