#include "cli/routes.h"

#include "cli/commands.h"
#include "output/route_table.h"
#include "output/text.h"

enum {
    ROUTE_WIDTH = 44
};

struct route_report {
    struct route_table table;
    struct gaps gaps;
};

static bool add_entry(void *context, const struct entry *entry, struct error *error)
{
    struct route_report *report = context;
    (void)error;
    route_table_add(&report->table, entry);
    gaps_add(&report->gaps, entry);
    return true;
}

static void write_json(struct buf *out, const struct route_row *row)
{
    buf_add(out, S("{\"route\":"));
    json_add_string(out, row->route);
    json_add_member(out, "kind", str_of(route_kind_name(row->kind)));
    buf_printf(out, ",\"known\":%llu,\"stored\":%llu", (unsigned long long)row->known,
               (unsigned long long)row->stored);
    json_add_member(out, "example", row->example);
    json_add_member(out, "label", row->label);
    if (row->skipped)
        json_add_member(out, "reason", row->reason.text);
    buf_add(out, S(",\"options\":["));
    VEC_EACH (option, &row->left_out.options) {
        if (option != row->left_out.options.items)
            buf_add_char(out, ',');
        json_add_string(out, *option);
    }
    buf_add(out, S("]}\n"));
}

static void write_columns(struct buf *out, const struct route_row *row)
{
    buf_printf(out, "%-8s %8llu %8llu  %-*s", route_kind_name(row->kind), (unsigned long long)row->known,
               (unsigned long long)row->stored, row->label.len ? ROUTE_WIDTH : 0, row->route.ptr);
    if (row->label.len)
        buf_printf(out, "  \"%s\"", row->label.ptr);
    buf_add_char(out, '\n');
    if (row->aliases)
        buf_printf(out, "%30saliases of stored pages: %llu\n", "", (unsigned long long)row->aliases);
    if (row->skipped)
        buf_printf(out, "%30s%.*s\n", "", STR_ARG(route_row_cause(row)));
    if (row->left_out.options.count) {
        buf_printf(out, "%30s%s: ", "", gap_options_caption(&row->left_out));
        arguments_write(out, &row->left_out.options);
        buf_add_char(out, '\n');
    }
}

static void print_table(const struct route_table *table, bool as_json)
{
    struct buf out = {0};
    if (!as_json)
        buf_printf(&out, "%-8s %8s %8s  %-*s  %s\n", "KIND", "KNOWN", "STORED", ROUTE_WIDTH, "ROUTE",
                   "LABEL");
    VEC_EACH (row, &table->rows)
        (as_json ? write_json : write_columns)(&out, *row);
    if (as_json)
        fwrite(buf_str(&out).ptr, 1, out.len, stdout);
    else
        print_lines(buf_str(&out));
    buf_release(&out);
}

bool print_routes(struct frontier *frontier, bool as_json, struct error *error)
{
    struct route_report report = {0};
    bool ok = frontier_scan(frontier, false, add_entry, &report, error);
    route_table_end(&report.table, &report.gaps);
    if (ok)
        print_table(&report.table, as_json);
    route_table_release(&report.table);
    gaps_release(&report.gaps);
    return ok;
}
