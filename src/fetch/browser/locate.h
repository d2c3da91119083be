/* Which program is the browser. */
#pragma once

#include "base/buf.h"
#include "model/settings.h"

/* Appends the absolute path of --browser-path, or of Chromium or Chrome on PATH. None is a usage fault. */
bool browser_locate(const struct browser_settings *settings, struct buf *path, struct error *error);

/* If the browser is a snap, which has a /tmp of its own: sets the empty `folder` to one that it can see. */
bool browser_snap_folder(const struct browser_settings *settings, struct buf *folder);

bool browser_has_display(void);

/* Whether these settings need no browser, or one that can run here. Call it before anything is requested. */
bool browser_check(const struct settings *settings, struct error *error);
