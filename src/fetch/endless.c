/* Gives up a body that may never end. --max-size takes the place of these limits. */
#include <sys/statvfs.h>

#include "fetch/handle.h"
#include "model/media.h"

enum {
    MAX_ERROR_PAGE_SIZE = 64 << 20,
    MAX_UNANNOUNCED_GB = 8,
    MAX_UNANNOUNCED_MINUTES = 60,
    GB_SHIFT = 30,
    DISK_CHECK_SHIFT = 26, /* every 64 MB */
};

static bool is_live_stream(const struct response *response)
{
    const header_list *headers = &response->headers;
    str type = media_essence(headers_get(headers, S("Content-Type")));
    return str_is_one_of(type, "text/event-stream multipart/x-mixed-replace") ||
           headers_get(headers, S("icy-br")).ptr || headers_get(headers, S("icy-name")).ptr;
}

/* Such a body would stop the crawl with a full disk, and each resume too. */
static bool outgrows_disk(const struct handle *handle, uint64_t size, curl_off_t announced)
{
    struct statvfs disk;
    if (statvfs(handle->fetcher->spool, &disk) != 0 || !disk.f_blocks)
        return false;
    return announced >= 0 ? (uint64_t)announced / disk.f_frsize > disk.f_blocks
                          : size / disk.f_frsize > disk.f_bavail;
}

static const char *why_endless(struct handle *handle, uint64_t size)
{
    const struct response *response = handle->transfer->response;
    uint64_t now = poller_clock(handle->fetcher->poller);
    curl_off_t announced = -1;
    curl_easy_getinfo(handle->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    if (!response->body.size)
        handle->progress.body_began_at = now;
    if (response->status >= 300 && size > MAX_ERROR_PAGE_SIZE)
        return "it is too large for an error page";
    if (size >> GB_SHIFT && size >> DISK_CHECK_SHIFT != response->body.size >> DISK_CHECK_SHIFT &&
        outgrows_disk(handle, size, announced))
        return "it would fill the disk";
    if (announced >= 0)
        return NULL;
    if (!response->body.size && is_live_stream(response))
        return "it is a live stream";
    if (size >> GB_SHIFT >= MAX_UNANNOUNCED_GB ||
        now - handle->progress.body_began_at > UINT64_C(60000) * MAX_UNANNOUNCED_MINUTES)
        return "it names no length, and seems to have no end";
    return NULL;
}

bool endless_allows(struct handle *handle, uint64_t size)
{
    const char *cause = handle->fetcher->settings->max_size ? NULL : why_endless(handle, size);
    if (cause)
        outcome_fail(handle, TRANSFER_PERMANENT_FAILURE, "%s; with --max-size it is read up to that size",
                     cause);
    return !cause;
}
