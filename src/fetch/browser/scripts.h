/* The JavaScript files of this folder, which the build puts into the program. */
#pragma once

#include "base/str.h"

extern const str CONTROLS_JS, EXPLORE_JS, LOGIN_JS, REPLAY_JS, RESTORE_JS, SETTLE_JS, SNAPSHOT_JS, SOCKETS_JS,
    STORAGE_JS;
