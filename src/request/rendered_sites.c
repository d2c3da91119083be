#include "request/rendered_sites.h"

#include "base/log.h"
#include "fetch/browser/locate.h"

bool site_is_rendered(const struct network *network, const struct url *url)
{
    return network->settings->browser.render ||
           (network->rendered_origins.count && map_get(&network->rendered_origins, url_origin(url)));
}

static bool has_line(str lines, str wanted)
{
    for (str line; str_next_line(&lines, &line);)
        if (str_eq(line, wanted))
            return true;
    return false;
}

bool site_is_application(const struct network *network, const struct url *url)
{
    return has_line(buf_str(&network->applications), url_origin(url));
}

void applications_merge(struct network *network, str lines)
{
    for (str line; str_next_line(&lines, &line);)
        if (!has_line(buf_str(&network->applications), line))
            buf_printf(&network->applications, "%.*s\n", STR_ARG(line));
}

bool shell_find_browser(const struct settings *settings, const struct url *url, struct error *error)
{
    struct buf path = {0};
    bool is_found = browser_locate(&settings->browser, &path, error);
    buf_release(&path);
    if (is_found || settings->browser.path)
        return is_found;
    return fail_with(error, settings->has_credentials ? FAULT_LOGIN : FAULT_INCOMPLETE,
                     "%.*s is an application that scripts build, which takes a browser. Install Chromium (on "
                     "Debian: sudo apt install chromium) or Google Chrome, or name its program with "
                     "--browser-path FILE",
                     STR_ARG(url_without_query(url)));
}

bool site_render_if_shell(struct network *network, const struct page *start, struct error *error)
{
    const struct url *url = &start->call.request.url;
    if (!page_succeeded(start) || !start->document.is_shell || !url_is_http(url) ||
        network->settings->browser.no_render || site_is_rendered(network, url))
        return true;
    if (!shell_find_browser(network->settings, url, error))
        return false;
    log_info("%.*s is an application that scripts build, so its pages are rendered in a headless browser.",
             STR_ARG(url_without_query(url)));
    map_put(&network->rendered_origins, url_origin(url))->value = network;
    applications_merge(network, url_origin(url));
    return true;
}
