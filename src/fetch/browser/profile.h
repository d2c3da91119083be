/*
 * A throwaway folder for a browser, and its cleaner: a process that waits for hallpass to let go of a pipe,
 * then kills the browser and removes the folder. The kernel closes that pipe too, even after SIGKILL.
 */
#pragma once

#include <uv.h>

#include "base/error.h"
#include "model/settings.h"

struct profile;

struct profile *profile_new(uv_loop_t *loop, const struct browser_settings *settings, struct error *error);
/* The loop runs until the folder is gone. */
void profile_free(struct profile *profile);

const char *profile_folder(const struct profile *profile);
/* Names the process group that the cleaner is to kill; 0 for none. */
void profile_set_user(struct profile *profile, int process_group);
