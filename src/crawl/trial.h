/*
 * The first request of a doubtful route goes alone. If its answer shows that it has switched something in the
 * session, that session is dropped before it can spoil another page.
 */
#pragma once

#include "crawl/links.h"

/* False while the task must wait, for a trial to end, for its own to begin, or for the samples of its route.
 * Its queue is woken later. */
bool trial_allows(struct routes *routes, const struct task *task);
/* Just before a request. */
void trial_begin(const struct routes *routes, struct task *task);
/* For every parsed response, before its session judges it. */
void trial_read_answer(const struct linker *linker, struct task *task);
/* For a response that was given logged in: the reason if it showed a switch, and otherwise none. */
struct reason trial_conclude(struct routes *routes, const struct task *task);
