/* The report's sections on gaps and routes. */
#include "output/report_private.h"

static void add_options(struct report *report, const argument_list *options)
{
    report->scratch.len = 0;
    arguments_write(&report->scratch, options);
    buf_add(report->out, S("<code class=\"options\">"));
    html_add_text(report->out, buf_str(&report->scratch));
    buf_add(report->out, S("</code>"));
}

static void add_gap(struct report *report, const struct gap *gap)
{
    struct buf *out = report->out;
    buf_add(out, S("<div class=\"gap\"><b class=\"warn\">"));
    buf_add_count(out, gap->count);
    buf_add(out, S("</b> <div><code>"));
    report_add_address(report, gap->route);
    buf_add(out, S("</code> <p>"));
    html_add_text(out, str_of(gap->kind->reason));
    buf_add(out, S(", as <code>"));
    report_add_address(report, gap->example);
    buf_add(out, S("</code></p> "));
    if (gap->options.count)
        add_options(report, &gap->options);
    buf_add(out, S("</div></div>\n"));
}

void report_add_gaps(struct report *report)
{
    const struct gaps *gaps = &report->info->stats->gaps;
    if (!gaps->list.count)
        return;
    report_begin_section(report, "gaps", "Gaps",
                         "What the copy probably lacks. To fetch it, add the options to the same command.");
    VEC_EACH (gap, &gaps->list)
        add_gap(report, *gap);
    report_end_section(report);
}
