/* What the commands share to tell results and errors. */
#include "cli/commands.h"

void print_lines(str text)
{
    struct buf out = {0};
    while (text.len) {
        log_make_harmless(&out, str_next(&text, '\n'));
        buf_add_char(&out, '\n');
    }
    fwrite(buf_str(&out).ptr, 1, out.len, stdout);
    fflush(stdout);
    buf_release(&out);
}

enum fault report_error(const struct error *error)
{
    log_error("%s", error->text);
    return error->fault;
}
