/*
 * A folder for a browser, and its cleaner: a process that waits for hallpass to let go of a pipe,
 * then kills the browser and removes a throwaway folder. The kernel closes that pipe too, even after SIGKILL.
 */
#pragma once

#include <uv.h>

#include "base/error.h"
#include "model/settings.h"

/* In a kept profile: see saved_login.h. */
#define PROFILE_LOGIN_FILE "hallpass-login.json"

struct profile;

struct profile *profile_new(uv_loop_t *loop, const struct browser_settings *settings, struct error *error);
/* The same in `folder`, which is made private and stays. */
struct profile *profile_open(uv_loop_t *loop, const char *folder, struct error *error);
/* The loop runs until the folder is gone. */
void profile_free(struct profile *profile);

const char *profile_folder(const struct profile *profile);
/* Names the process group that the cleaner is to kill; 0 for none. */
void profile_set_user(struct profile *profile, int process_group);
