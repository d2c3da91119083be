#include "crawl/filter_process.h"

#include <signal.h>

enum {
    MAX_ANSWER = 4096
};

struct filter_process {
    struct network *network;
    const char *command;
    uv_process_t process;
    uv_pipe_t input, output;
    uv_timer_t patience;
    unsigned open_handles;
    bool is_running;

    struct list asked;
    struct buf unsent, sending, received;
    uv_write_t write;
};

static void give_up(struct filter_process *filter, const char *what)
{
    network_stop_with(filter->network, FAULT_LOCAL, "the filter command '%s' %s", filter->command, what);
}

static void lose_patience(uv_timer_t *timer)
{
    struct filter_process *filter = timer->data;
    give_up(filter, "gives no answer; it must flush its output after each line (in Perl, $| = 1)");
    if (filter->is_running)
        uv_process_kill(&filter->process, SIGTERM);
}

static void renew_patience(struct filter_process *filter)
{
    uint64_t timeout = (uint64_t)(filter->network->settings->network.timeout * 1000);
    if (filter->asked.count && timeout)
        uv_timer_start(&filter->patience, lose_patience, timeout, 0);
    else
        uv_timer_stop(&filter->patience);
}

static void take_answer(struct filter_process *filter, str line)
{
    str word = str_next_word(&line);
    bool is_allowed = str_eq_nocase(word, S("allow"));
    if (!filter->asked.count || (!is_allowed && !str_eq_nocase(word, S("deny")))) {
        give_up(
            filter,
            "must answer each line with one line, 'allow' or 'deny [reason]'; fix it and run hallpass again");
        return;
    }
    struct filter_question *question = CONTAINER_OF(list_shift(&filter->asked), struct filter_question, node);
    question->answered(question, is_allowed, str_trim(line));
}

static void lend_buffer(uv_handle_t *handle, size_t size, uv_buf_t *buffer)
{
    struct filter_process *filter = handle->data;
    *buffer = uv_buf_init(buf_reserve(&filter->received, size), (unsigned)size);
}

static void receive(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    (void)buffer;
    struct filter_process *filter = stream->data;
    if (count < 0) {
        uv_read_stop(stream);
        give_up(filter, "has ended; fix it and run hallpass again");
        return;
    }
    filter->received.len += count;
    str rest = buf_str(&filter->received);
    while (!network_is_stopping(filter->network) && str_find_char(rest, '\n') != STR_NONE)
        take_answer(filter, str_next(&rest, '\n'));
    if (rest.len > MAX_ANSWER) {
        uv_read_stop(stream);
        give_up(filter, "answers with a line that is too long; fix it and run hallpass again");
    }
    memmove(filter->received.data, rest.ptr, rest.len);
    filter->received.len = rest.len;
    renew_patience(filter);
}

static void send_unsent(struct filter_process *filter);

/* A failure needs no handling here: it shows as the end of the command's output, or as silence. */
static void sent(uv_write_t *write, int status)
{
    struct filter_process *filter = CONTAINER_OF(write, struct filter_process, write);
    buf_release(&filter->sending);
    if (status == 0)
        send_unsent(filter);
}

static void send_unsent(struct filter_process *filter)
{
    if (filter->sending.len || !filter->unsent.len || uv_is_closing((uv_handle_t *)&filter->input))
        return;
    filter->sending = filter->unsent;
    filter->unsent = (struct buf){0};
    uv_buf_t buffer = uv_buf_init(filter->sending.data, (unsigned)filter->sending.len);
    uv_write(&filter->write, (uv_stream_t *)&filter->input, &buffer, 1, sent);
}

static void exited(uv_process_t *process, int64_t status, int signal_number)
{
    (void)status, (void)signal_number;
    ((struct filter_process *)process->data)->is_running = false;
}

struct filter_process *filter_process_new(struct network *network, const char *command)
{
    struct filter_process *filter = mem_zeroed(1, sizeof *filter);
    filter->network = network;
    filter->command = command;
    uv_pipe_init(&network->loop, &filter->input, false);
    uv_pipe_init(&network->loop, &filter->output, false);
    uv_timer_init(&network->loop, &filter->patience);
    uv_stdio_container_t streams[] = {
        {UV_CREATE_PIPE | UV_READABLE_PIPE, .data.stream = (uv_stream_t *)&filter->input},
        {UV_CREATE_PIPE | UV_WRITABLE_PIPE, .data.stream = (uv_stream_t *)&filter->output},
        {UV_INHERIT_FD, .data.fd = 2},
    };
    char *arguments[] = {"/bin/sh", "-c", (char *)command, NULL};
    uv_process_options_t options = {
        .exit_cb = exited, .file = arguments[0], .args = arguments, .stdio_count = 3, .stdio = streams};
    int status = uv_spawn(&network->loop, &filter->process, &options);
    filter->process.data = filter->input.data = filter->output.data = filter->patience.data = filter;
    filter->is_running = status == 0;
    if (filter->is_running)
        uv_read_start((uv_stream_t *)&filter->output, lend_buffer, receive);
    else
        network_stop_with(network, FAULT_LOCAL, "cannot start the filter command '%s': %s", command,
                          uv_strerror(status));
    return filter;
}

void filter_process_ask(struct filter_process *filter, struct filter_question *question, str url,
                        uint32_t depth, str referrer)
{
    list_append(&filter->asked, &question->node);
    buf_printf(&filter->unsent, "%.*s\t%u\t%.*s\n", STR_ARG(url), depth, STR_ARG(referrer));
    send_unsent(filter);
    if (filter->asked.count == 1)
        renew_patience(filter);
}

static void closed(uv_handle_t *handle)
{
    struct filter_process *filter = handle->data;
    if (--filter->open_handles)
        return;
    buf_release(&filter->unsent);
    buf_release(&filter->sending);
    buf_release(&filter->received);
    free(filter);
}

void filter_process_free(struct filter_process *filter)
{
    uv_handle_t *handles[] = {(uv_handle_t *)&filter->input, (uv_handle_t *)&filter->output,
                              (uv_handle_t *)&filter->process, (uv_handle_t *)&filter->patience};
    filter->open_handles = COUNT_OF(handles);
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        uv_close(handles[i], closed);
}
