/* Content that belongs to a site although its address says otherwise. */
#pragma once

#include "crawl/task.h"

/* The URL to fetch in place of the task's, or NULL: where a login led, or the start URL's spelling. */
const struct url *own_content_stand_in(const struct scope *scope, struct task *task);

/* On any thread. Turns the http:// links of an https page to its own site into https:// ones. */
void own_content_upgrade(const struct scope *scope, struct task *task, struct link *links, size_t count);

/*
 * If the task's redirect leads to one of the site's files on another origin, has its next request go there,
 * without credentials, and returns true. The file is then stored under the site's URL.
 */
bool own_content_follow(const struct scope *scope, struct task *task, const struct url *location);
