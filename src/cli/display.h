/* Progress on stderr: a few live lines on a terminal, and a plain line now and then in a pipe. */
#pragma once

#include "crawl/crawl.h"

struct display {
    bool is_live, has_colour, has_unicode;
    double shown_at; /* seconds into the crawl */
    uint64_t pages_then, bytes_then;
    double page_rate, byte_rate; /* smoothed */
};

void display_init(struct display *display);
/* A progress_observer, whose context is the display. */
void display_show(void *context, const struct progress *progress);
void display_release(struct display *display);

/* Appends "0.4 s" or "2 min 05 s". */
void add_duration(struct buf *out, double seconds);
