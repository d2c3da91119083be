#include "output/route_table.h"

enum {
    MAX_TABLE_MEMORY = 4 << 20, /* some 5,000 routes; past this, further ones share a row */
};

/* A site that is not crawled is one row, since nothing is known of its routes. */
static bool is_elsewhere(const struct entry *entry)
{
    enum reason_code code = entry->reason.code;
    return code == REASON_OTHER_ORIGIN || code == REASON_HOST_LIMIT || code == REASON_SCHEME;
}

static str name_route(struct arena *arena, const struct entry *entry)
{
    struct buf route = {0};
    if (is_elsewhere(entry))
        buf_printf(&route, "%.*s/*", STR_ARG(url_origin(&entry->url)));
    else
        entry_route(&route, entry);
    return arena_take_buf(arena, &route);
}

static struct route_row *row_for(struct route_table *table, const struct entry *entry)
{
    uint64_t hash = is_elsewhere(entry) ? hash64(url_origin(&entry->url), 0)
                                        : route_hash(&entry->url, entry->discovery.blanks);
    str key = BYTES_OF(hash);
    bool overflows = table->arena.size > MAX_TABLE_MEMORY && !map_get(&table->by_hash, key);
    struct map_slot *slot = map_put(&table->by_hash, overflows ? S(OTHER_ROUTES) : key);
    if (!slot->value) {
        struct route_row *row = slot->value = ARENA_NEW(&table->arena, struct route_row);
        row->route = overflows ? S(OTHER_ROUTES) : name_route(&table->arena, entry);
        VEC_PUSH_IN(&table->arena, &table->rows, row);
    }
    return slot->value;
}

static void add_skipped(struct route_table *table, struct route_row *row, const struct entry *entry)
{
    if (!row->skipped++) {
        row->reason = (struct reason){entry->reason.code, arena_str(&table->arena, entry->reason.text)};
        row->left_out.kind = gap_kind_with_code(entry->reason.code);
    }
    if (entry->reason.code == row->reason.code)
        gap_add(&table->arena, &row->left_out, entry);
}

void route_table_add(struct route_table *table, const struct entry *entry)
{
    if (entry->state == STATE_MENTIONED)
        return;
    struct route_row *row = row_for(table, entry);
    struct route_share *share = &row->shares[entry_route_kind(entry)];
    if (!share->count++) {
        share->example = arena_str(&table->arena, entry->url.href);
        share->label = arena_str(&table->arena, entry->discovery.label);
    }
    row->known++;
    if (entry->state == STATE_STORED)
        row->stored++;
    else if (entry_is_alias(entry))
        row->aliases++;
    else if (entry->state == STATE_SKIPPED)
        add_skipped(table, row, entry);
}

static void choose_kind(struct route_row *row)
{
    for (enum route_kind kind = 0; kind < ROUTE_KIND_COUNT; kind++)
        if (row->shares[kind].count > row->shares[row->kind].count)
            row->kind = kind;
    row->example = row->shares[row->kind].example;
    row->label = row->shares[row->kind].label;
}

static int compare_rows(const void *a, const void *b)
{
    const struct route_row *left = *(struct route_row *const *)a, *right = *(struct route_row *const *)b;
    if (route_row_is_elsewhere(left) != route_row_is_elsewhere(right))
        return route_row_is_elsewhere(left) ? 1 : -1;
    if (left->kind != right->kind)
        return COMPARE(left->kind, right->kind);
    return left->known != right->known ? COMPARE(right->known, left->known)
                                       : str_compare(left->example, right->example);
}

void route_table_end(struct route_table *table, struct gaps *gaps)
{
    VEC_EACH (row, &table->rows) {
        choose_kind(*row);
        if ((*row)->left_out.kind)
            gap_find_options(gaps, &(*row)->left_out);
    }
    if (table->rows.count)
        qsort(table->rows.items, table->rows.count, sizeof(struct route_row *), compare_rows);
}

str route_row_cause(const struct route_row *row)
{
    str text = row->reason.text;
    return row->left_out.options.count ? str_head(text, str_find_last(text, ';')) : text;
}

void route_table_release(struct route_table *table)
{
    map_release(&table->by_hash);
    arena_release(&table->arena);
    *table = (struct route_table){0};
}
