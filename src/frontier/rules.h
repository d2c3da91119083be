/* What add requests, completions and runs do to a record, as frontier.h promises it. Pure. */
#pragma once

#include "frontier/frontier.h"
#include "frontier/record.h"

struct seen_url seen_from_entry(const struct entry *entry);

/* These answer the request too. The record borrows its strings. */
struct record rules_accept(struct add_request *addition, url_id id);
void rules_improve(struct add_request *addition, struct record *record);
/* Answers the request with ADD_SEEN and returns true, unless it would improve the stored URL. */
bool rules_answer_if_seen(struct add_request *addition, const struct seen_url *seen);

/* Unless `done` has PENDING_RELINK, these read only the record's id, discovery, pending work and `has_links`.
 */
void rules_complete(struct record *record, const struct entry *done);
void rules_amend(struct record *record, const struct entry *done);

/* Whether frontier_require_formats() changes this URL, and the change. */
bool rules_lacks_formats(const struct seen_url *seen, unsigned formats, unsigned stale);
void rules_require_formats(struct record *record, unsigned formats, unsigned stale);

/* Joins the unfinished run, or moves `tally` on to the next and returns true. */
bool rules_begin_run(struct tally *tally, int64_t now);
/* Counts a URL in, with a `step` of 1, or out, with -1. */
void tally_count(struct tally *tally, enum state state, enum pending_work pending, int step);
uint64_t tally_total(const struct tally *tally);
void tally_pack(struct buf *out, const struct tally *tally);
/* No bytes are the tally of a crawl that has not begun. False if they are damaged. */
bool tally_unpack(str bytes, struct tally *tally);
