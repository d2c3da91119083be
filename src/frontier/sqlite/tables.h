/* The file state.db and its SQL. A write opens a transaction, which lasts until tables_commit(). */
#pragma once

#include "frontier/backend.h"

struct tables;

struct tables *tables_open(const char *folder, enum frontier_access access, struct error *error);
void tables_close(struct tables *tables);
/* After any failure this fails too, since the transaction may have lost a part. */
bool tables_commit(struct tables *tables, struct error *error);
/* Makes all commits so far outlast a power cut. */
bool tables_sync(struct tables *tables, struct error *error);
/* Returns false, and says that the file is damaged. */
bool tables_fail_damaged(struct tables *tables, struct error *error);

/* The row lasts during the call. Returning false, with `error` set, ends the reading. */
typedef bool row_visitor(void *context, const struct packed_record *row, struct error *error);
/* Visits the rows from `first` to `last` that there are. */
bool tables_read_urls(struct tables *tables, url_id first, url_id last, bool with_links, row_visitor *visit,
                      void *context, struct error *error);
bool tables_insert_url(struct tables *tables, const struct packed_record *row, struct error *error);
/* Stores the outcome, and the discovery and the links unless their `ptr` is NULL. */
bool tables_update_url(struct tables *tables, const struct packed_record *row, struct error *error);

enum kv_table {
    KV_TABLE_CRAWL, /* the frontier's own values */
    KV_TABLE_METADATA,
    KV_TABLE_LIMIT_COUNTERS,
    KV_TABLE_OWN_METADATA,
};

/* Appends nothing if the name has no value. */
bool tables_read_value(struct tables *tables, enum kv_table kv_table, str name, struct buf *value,
                       struct error *error);
bool tables_write_value(struct tables *tables, enum kv_table kv_table, str name, str value,
                        struct error *error);
