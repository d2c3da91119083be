/* Messages on stderr, a line a call, from any thread. Secrets are masked and control characters replaced. */
#pragma once

#include "base/buf.h"

enum log_level {
    LOG_ALWAYS, /* what the user has just asked for */
    LOG_ERROR,  /* -q shows no more than these */
    LOG_WARNING,
    LOG_INFO,
    LOG_VERBOSE, /* -v */
};

void log_set_level(enum log_level level);
bool log_shows(enum log_level level);
PRINTF_LIKE(2, 3) void log_line(enum log_level level, const char *format, ...);

#define log_error(...) log_line(LOG_ERROR, __VA_ARGS__)
#define log_warning(...) log_line(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_line(LOG_INFO, __VA_ARGS__)
#define log_verbose(...) (log_shows(LOG_VERBOSE) ? log_line(LOG_VERBOSE, __VA_ARGS__) : (void)0)

/*
 * Keeps `lines` below the messages on a terminal, in place of the last ones. They are written as they are, so
 * each must be harmless, end in a newline and fit the width. An empty string removes them.
 */
void log_set_footer(str lines);

/* Appends `text` as the log would show it: safe for a terminal, and valid UTF-8. */
void log_make_harmless(struct buf *out, str text);
