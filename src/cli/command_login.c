/* `hallpass login`: one login, narrated. */
#include "cli/commands.h"
#include "crawl/crawl.h"

static void trace(void *context, str line)
{
    (void)context;
    if (log_shows(LOG_INFO))
        print_lines(line);
}

enum fault command_login(const struct config *config)
{
    struct error error;
    if (!crawl_log_in(&config->settings, trace, NULL, &error))
        return report_error(&error);
    if (config->settings.auth.save_cookies)
        log_info("The cookies are in %s; crawl with --cookies.", config->settings.auth.save_cookies);
    return FAULT_NONE;
}
