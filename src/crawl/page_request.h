/* A task's request, and the parsing of its response. */
#pragma once

#include "crawl/links.h"

/* Sets up the request of the task's page, and what is to be extracted from its response. */
void page_request_prepare(struct task *task, const struct settings *settings, struct sessions *sessions);

/*
 * These run on any thread. Most responses are parsed side by side, with a small share of the memory. One that
 * is large, or comes while memory is short, is left with `needs_memory` set, to be parsed alone.
 */
struct parser {
    const struct network *network;
    const struct linker *linker;
    struct budget *budget;
};

void parse_beside_others(const struct parser *parser, struct task *task);
void parse_alone(const struct parser *parser, struct task *task);
/* Call it when the browser has replaced the page's document. */
void parse_take_document(const struct parser *parser, struct task *task);
