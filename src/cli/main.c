/* Reads the settings, and runs their command. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cli/commands.h"

static enum fault command_print(const struct config *config)
{
    fwrite(config->text.ptr, 1, config->text.len, stdout);
    return FAULT_NONE;
}

/* A file that got the number of a closed stderr would get the messages too. */
static void occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
    static enum fault (*const commands[])(const struct config *) = {
        [COMMAND_CRAWL] = command_crawl,     [COMMAND_LOGIN] = command_login,
        [COMMAND_EXPLAIN] = command_explain, [COMMAND_STATUS] = command_status,
        [COMMAND_LIST] = command_list,       [COMMAND_ROUTES] = command_routes,
        [COMMAND_PREVIEW] = command_preview, [COMMAND_SEARCH] = command_search,
        [COMMAND_PRINT] = command_print,
    };
    struct error error;
    occupy_standard_descriptors();
    struct config *config = config_new(argc, argv, &error);
    if (!config)
        return report_error(&error);
    if (config->command == COMMAND_CRAWL || config->command == COMMAND_PREVIEW ||
        config->command == COMMAND_LOGIN) {
        /* A closed connection and a file at its size limit are errors to report, and no reason to die. */
        signal(SIGPIPE, SIG_IGN);
        signal(SIGXFSZ, SIG_IGN);
    }
    enum fault fault = commands[config->command](config);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !fault && !fail_errno(&error, "cannot write to stdout"))
        fault = report_error(&error);
    config_free(config);
    secrets_wipe();
    return (int)fault;
}
