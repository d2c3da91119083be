/*
 * How much each stage of a crawl may hold before the stage in front of it waits. Together they bound a
 * crawl's memory, whatever a site sends. crawl/budget.c applies them, unless another file is named.
 */
#pragma once

enum {
    /* Leased URLs that wait for their request. */
    MAX_PREFETCHED = 65536,
    MAX_RETRYING_PER_ORIGIN = 1024,

    /* Bodies that are being received. Beyond this they go to the spool (fetch/receive.c). */
    MAX_RECEIVING_MEMORY = 48 << 20,
    MAX_BACKGROUND_WRITERS = 8, /* each has two buffers; the network thread writes the other bodies */

    /* Responses that are being parsed, judged or written. No page is requested while either is reached. */
    MAX_WORKING = 192,
    MAX_WORKING_MEMORY = 48 << 20,

    /* All that is parsed and not yet committed. Beyond this, pages are parsed one at a time. */
    MAX_PARSED_MEMORY = 40 << 20,
    MAX_SMALL_PAGE = 128 << 10, /* the next may be parsed while one of this size is still there */

    /* Responses that wait for proof of the login. A probe is due at either (session/confirmer.c). */
    MAX_HELD = 128,
    MAX_HELD_MEMORY = 16 << 20,

    /* Responses that would replace a copy, and wait to be compared (crawl/quarantine.c). */
    MAX_QUARANTINED_MEMORY = 16 << 20,

    /* Output that waits for a commit. One starts at the first, and no page is requested at the second. */
    COMMIT_AT_MEMORY = 4 << 20,
    MAX_UNCOMMITTED_MEMORY = 12 << 20,
};
