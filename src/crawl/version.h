/* Makes the stored version of a successful answer, and finds out which formats lack it. */
#pragma once

#include "crawl/links.h"

/* Gives the task's entry its new version and its change, and the attempt the formats to write. */
void version_replace(const struct linker *linker, struct task *task);
/* What the copy of this page lacks; NO_REASON if nothing. */
struct reason version_shortfall(const struct page *page);
bool version_obeys_nofollow(const struct linker *linker, const struct task *task);
/* What a server says, as the state may keep it: without secrets, and in the task's arena. */
str version_keep_text(struct task *task, str text);
