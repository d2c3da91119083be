/* The report's sections on gaps and routes. */
#include "output/report_private.h"

enum {
    MAX_ROUTES_SHOWN = 300,
    OPEN_ROUTES = 20, /* the rest start folded */
};

static void add_options(struct report *report, const struct gap *gap)
{
    report->scratch.len = 0;
    arguments_write(&report->scratch, &gap->options);
    if (gap_options_may_act(gap))
        buf_printf(report->out, "<span class=\"warn\">%s:</span> ", gap_options_caption(gap));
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
        add_options(report, gap);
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

static void add_number_cell(struct report *report, uint64_t count)
{
    buf_add(report->out, count ? S("<td>") : S("<td class=\"faint\">"));
    buf_add_count(report->out, count);
    buf_add(report->out, S("</td> "));
}

static void add_left_out(struct report *report, const struct route_row *row)
{
    buf_add(report->out, S("<details><summary>"));
    buf_add_count(report->out, row->left_out.count);
    buf_add(report->out, S(" left out: "));
    html_add_text(report->out, route_row_cause(row));
    buf_add(report->out, S("</summary><div class=\"faint\">"));
    report_add_address(report, row->left_out.example);
    buf_add(report->out, S("</div> "));
    if (row->left_out.options.count)
        add_options(report, &row->left_out);
    buf_add(report->out, S("</details>"));
}

static void add_route(struct report *report, const struct route_row *row)
{
    struct buf *out = report->out;
    buf_printf(out, "<tr><td class=\"%s\">%s</td> ", row->stored ? "good" : "faint",
               route_kind_name(row->kind));
    add_number_cell(report, row->known);
    add_number_cell(report, row->stored);
    buf_add(out, S("<td>"));
    report_add_address(report, row->route);
    if (row->label.len) {
        buf_add(out, S(" <q class=\"faint\">"));
        html_add_text(out, row->label);
        buf_add(out, S("</q>"));
    }
    if (row->aliases)
        buf_printf(out, "<div class=\"faint\">aliases of stored pages: %llu</div>",
                   (unsigned long long)row->aliases);
    if (row->skipped)
        add_left_out(report, row);
    buf_add(out, S("</td></tr>\n"));
}

static void add_table(struct report *report, struct route_row *const *rows, size_t count)
{
    buf_add(report->out, S("<table class=\"routes\">\n"
                           "<tr><th>Kind</th> <th>Known</th> <th>Stored</th> <th>Route</th></tr>\n"));
    for (size_t i = 0; i < count; i++)
        add_route(report, rows[i]);
    buf_add(report->out, S("</table>\n"));
}

static int compare_sizes(const void *a, const void *b)
{
    const struct route_row *left = *(struct route_row *const *)a, *right = *(struct route_row *const *)b;
    return left->known != right->known ? COMPARE(right->known, left->known)
                                       : str_compare(left->example, right->example);
}

void report_add_routes(struct report *report)
{
    const struct route_table *table = &report->info->stats->routes;
    VEC(struct route_row *) rows = {0};
    VEC_EACH (row, &table->rows)
        VEC_PUSH(&rows, *row);
    if (!rows.count)
        return;
    qsort(rows.items, rows.count, sizeof(struct route_row *), compare_sizes);
    report_begin_section(
        report, "routes", "Routes",
        "The shapes of the site's addresses, the largest first. <code>hallpass routes</code> lists all.");
    add_table(report, rows.items, MIN(rows.count, OPEN_ROUTES));
    if (rows.count > OPEN_ROUTES) {
        buf_add(report->out, S("<details><summary><span>Smaller routes</span></summary>\n"));
        add_table(report, rows.items + OPEN_ROUTES, MIN(rows.count, MAX_ROUTES_SHOWN) - OPEN_ROUTES);
        buf_add(report->out, S("</details>\n"));
    }
    report_end_section(report);
    VEC_RELEASE(&rows);
}
