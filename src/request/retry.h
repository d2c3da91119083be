/* The retry policy of all requests. Times are in seconds. */
#pragma once

#include "request/client.h"

bool response_says_busy(const struct response *response);
/* The pause that the response asks of all requests to its origin; 0 for none. */
double response_retry_after(const struct response *response);
/* Whether the failure may be transient. */
bool response_is_worth_retrying(const struct response *response);
/* Whether to send the call again, after `retries` earlier retries. */
bool retry_is_allowed(const struct call *call, unsigned retries, const struct network_settings *settings);
/* Counts the call's next retry in `*retries`, unless it is free, and returns the wait before it. */
double retry_back_off(const struct call *call, unsigned *retries);
