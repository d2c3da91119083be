/* One function for each command. Each returns the exit code, and has said why if it is not 0. */
#pragma once

#include "config/config.h"

enum fault command_crawl(const struct config *config);
enum fault command_preview(const struct config *config);
enum fault command_login(const struct config *config);
enum fault command_explain(const struct config *config);
enum fault command_status(const struct config *config);
enum fault command_list(const struct config *config);
enum fault command_search(const struct config *config);
enum fault command_routes(const struct config *config);

/* Writes lines of results to stdout, made harmless for a terminal. */
void print_lines(str text);
/* Logs the error, and returns its fault. */
enum fault report_error(const struct error *error);
