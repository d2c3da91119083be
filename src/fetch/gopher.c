/* Gopher has no status, so its answers are given one. */
#include "fetch/handle.h"

enum {
    MAX_ERROR = 1024
};

/* Whatever was asked for, a missing item is answered with a menu that starts with a line of type 3. */
static bool is_error_menu(const struct body *body)
{
    str rest = buf_str(&body->memory), line;
    if (body->size > MAX_ERROR || !str_next_line(&rest, &line) || !str_take(&line, S("3")))
        return false;
    str_next(&line, '\t'); /* the message */
    str_next(&line, '\t'); /* the selector */
    str host = str_next(&line, '\t');
    uint64_t port;
    bool has_host_name = host.len && !str_to_u64(host, &port);
    str_take(&line, S("-"));
    return has_host_name && str_to_u64(line, &port) && (!rest.len || str_ends(str_trim(rest), S(".")));
}

void gopher_finish(struct handle *handle, CURLcode code)
{
    struct response *response = handle->transfer->response;
    outcome_finish(handle, code);
    if (response->result == TRANSFER_OK && !handle->transfer->proxy_refused)
        response->status = is_error_menu(&response->body) ? 404 : 200;
}
