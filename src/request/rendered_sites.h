/* Which sites' pages go to the browser: all with --render, and otherwise those that start with a shell. */
#pragma once

#include "request/page.h"

bool site_is_rendered(const struct network *network, const struct url *url);

/*
 * The network's `applications` has a line for each origin that has started with a shell, in any run or
 * worker. There any page counts as a start page, since the real one may not be fetched first, or at all.
 */
bool site_is_application(const struct network *network, const struct url *url);
void applications_merge(struct network *network, str lines);

/*
 * Has the site of a start page rendered from now on, if that page is a shell and --no-render allows it. Fails
 * if that needs a browser and there is none.
 */
bool site_render_if_shell(struct network *network, const struct page *start, struct error *error);

/* Whether there is a browser for the shell at `url`. Without one, that is a fault of the login, if there is
 * one. */
bool shell_find_browser(const struct settings *settings, const struct url *url, struct error *error);
