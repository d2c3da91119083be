/* A user's filter command: started once, asked a line for each URL, with many questions in flight. */
#pragma once

#include "request/network.h"

struct filter_process;

/* Embed it in whatever asks. */
struct filter_question {
    struct list_node node;
    /* Not called if the command dies or babbles, which stops the network. */
    void (*answered)(struct filter_question *question, bool is_allowed, str reason);
};

struct filter_process *filter_process_new(struct network *network, const char *command);
/* Closes its input, which tells it to end. Its memory is freed in the loop's next turn. */
void filter_process_free(struct filter_process *filter);

void filter_process_ask(struct filter_process *filter, struct filter_question *question, str url,
                        uint32_t depth, str referrer);
