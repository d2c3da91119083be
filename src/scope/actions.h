/* Tells links that log out, change data or take a lock from pages that are only named like them. */
#pragma once

#include "model/document.h"

struct actions;

struct actions *actions_new(void);
void actions_free(struct actions *actions);

/* Why a logged-in crawl must not request the URL; empty if it may. The text is static. */
str actions_judge(struct actions *actions, const struct url *url, enum role role);
/* Whether the link's text is just "Delete" or the like, and its URL is not that of a page so named. */
bool actions_label_erases(const struct actions *actions, const struct link *link);
