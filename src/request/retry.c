#include "request/retry.h"

#include "fetch/http_date.h"

bool response_says_busy(const struct response *response)
{
    return response->result == TRANSFER_OK && (response->status == 429 || response->status == 503);
}

double response_retry_after(const struct response *response)
{
    if (!response_says_busy(response))
        return 0;
    str value = str_trim(headers_get(&response->headers, S("Retry-After")));
    uint64_t seconds = 0;
    int64_t moment = 0;
    if (str_to_u64(value, &seconds))
        return (double)seconds;
    if (http_date_parse(value, &moment))
        return (double)MAX(moment - response->time, 0);
    return response->status == 429 ? 1 : 0;
}

bool response_is_worth_retrying(const struct response *response)
{
    int status = response->status;
    if (response->result != TRANSFER_OK)
        return response->result == TRANSFER_FAILED;
    return status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505);
}

bool retry_is_allowed(const struct call *call, unsigned retries, const struct network_settings *settings)
{
    /* A POST may have had its effect, and a password must not be sent more often than it is counted. */
    return !call->request.method && (call->is_retry_free || retries < settings->retries) &&
           response_is_worth_retrying(&call->response);
}

double retry_back_off(const struct call *call, unsigned *retries)
{
    if (call->is_retry_free)
        return 0;
    unsigned retry = ++*retries;
    /* A paused origin needs no second wait, and the refused request should be its first afterwards. */
    if (retry == 1 && response_retry_after(&call->response) > 0)
        return 0;
    return 0.25 * (1U << MIN(retry, 8));
}
