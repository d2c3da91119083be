/* The records are sorted as lines: URL, date, series, kind, digest and title, with tabs between. */
#include "output/newest_pages.h"

#include "base/buf.h"
#include "model/media.h"
#include "output/sorter.h"

#define PAGE_KIND "page"

struct newest_pages {
    struct sorter *sorter;
    struct buf line;
    struct buf newest_date, newest_series; /* of all records */
};

struct sorted_record {
    struct newest_page page;
    str series;
    bool is_page;
};

struct newest_pages *newest_pages_new(const char *path, size_t memory)
{
    struct newest_pages *pages = mem_zeroed(1, sizeof *pages);
    pages->sorter = sorter_new(path, memory);
    return pages;
}

void newest_pages_free(struct newest_pages *pages)
{
    sorter_free(pages->sorter);
    buf_release(&pages->line);
    buf_release(&pages->newest_date);
    buf_release(&pages->newest_series);
    free(pages);
}

static void set_text(struct buf *buf, str text)
{
    buf->len = 0;
    buf_add(buf, text);
}

bool newest_pages_add(struct newest_pages *pages, const struct scanned_record *record, const char *file_name,
                      struct error *error)
{
    str series = str_head(str_of(file_name), str_find_last(str_of(file_name), '-'));
    if (str_compare(record->date, buf_str(&pages->newest_date)) >= 0) {
        set_text(&pages->newest_date, record->date);
        set_text(&pages->newest_series, series);
    }
    bool is_page = str_eq(record->status, S("200")) && media_type_is_html(record->content_type);
    pages->line.len = 0;
    buf_printf(&pages->line, "%.*s\t%.*s\t%.*s\t%s\t%.*s\t%.*s", STR_ARG(record->url), STR_ARG(record->date),
               STR_ARG(series), is_page ? PAGE_KIND : "", STR_ARG(record->payload_digest),
               STR_ARG(record->title));
    return sorter_add(pages->sorter, buf_str(&pages->line), error);
}

static struct sorted_record parse_line(str rest)
{
    struct sorted_record record = {0};
    record.page.url = str_next(&rest, '\t');
    record.page.date = str_next(&rest, '\t');
    record.series = str_next(&rest, '\t');
    record.is_page = str_eq(str_next(&rest, '\t'), S(PAGE_KIND));
    record.page.payload_digest = str_next(&rest, '\t');
    record.page.title = rest;
    return record;
}

/* A page that has since gone or moved is superseded, and keeps its own time. */
static struct newest_page page_of(const struct newest_pages *pages, struct sorted_record record,
                                  bool is_superseded)
{
    str newest_date = buf_str(&pages->newest_date);
    if (!is_superseded && !str_eq(record.series, buf_str(&pages->newest_series)) &&
        !str_eq(record.page.date, newest_date))
        record.page.revisit_date = newest_date;
    return record.page;
}

bool newest_pages_visit(struct newest_pages *pages, newest_page_visitor *visit, void *context,
                        struct error *error)
{
    struct buf *candidate = &pages->line; /* the newest page of the current URL so far */
    bool is_superseded = false;
    candidate->len = 0;
    for (str line; sorter_next(pages->sorter, &line, error);) {
        struct sorted_record last = parse_line(buf_str(candidate)), next = parse_line(line);
        if (last.is_page && !str_eq(last.page.url, next.page.url)) {
            struct newest_page page = page_of(pages, last, is_superseded);
            if (!visit(context, &page, error))
                return false;
            candidate->len = 0;
        }
        if (!line.ptr)
            return true;
        is_superseded = !next.is_page;
        if (next.is_page)
            set_text(candidate, line);
    }
    return false;
}
