/* A paced and retried request whose answer is not stored: a login's step, a session check, robots.txt. */
#pragma once

#include "request/page.h"

struct internal_request {
    struct page page; /* set its request, and what to read */
    struct network *network;
    unsigned redirects; /* how many more to follow */
    bool renders;       /* with --render, it is to see the page as the crawl does */
    /* The cookies for each request, asked when it is sent; NULL, or a NULL result, for none. */
    struct jar *(*choose_jar)(struct internal_request *internal, const struct url *url);
    void (*done)(struct internal_request *internal); /* not called once the network is stopping */

    unsigned retries;
    struct arena locations;
    struct job job;
};

/* Sends it after `wait` seconds. An earlier answer is forgotten. */
void internal_request_start(struct internal_request *internal, double wait);
void internal_request_release(struct internal_request *internal);
