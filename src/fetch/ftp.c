/* FTP files and folders, with the nearest HTTP status for each reply. */
#include "fetch/handle.h"
#include "fetch/http_date.h"

enum step {
    STEP_UNSET,
    STEP_COMPARE, /* is the file as the copy has it? */
    STEP_RETRIEVE,
    STEP_ENTER, /* there is no such file: is it a folder? */
    /* The ways to list a folder, best first. */
    STEP_MLSD,
    STEP_LIST_ALL,
    STEP_LIST,
};

enum {
    IMPLICIT_TLS_PORT = 990
};

/* What earlier transfers have learned. */
struct ftp_server {
    enum step listing;
    bool starts_plain; /* for ftps: TLS begins with AUTH TLS, and not with the connection */
};

static struct ftp_server *server_of(struct handle *handle)
{
    struct map *servers = &handle->fetcher->ftp_servers;
    const struct url *url = &handle->transfer->request->url;
    struct map_slot *slot = map_put(servers, url_origin(url));
    if (!slot->value) {
        struct ftp_server *server = slot->value = ARENA_NEW(&servers->keys, struct ftp_server);
        *server = (struct ftp_server){.listing = STEP_MLSD, .starts_plain = url->port == 21};
    }
    return slot->value;
}

static void set_url(struct handle *handle, const struct ftp_server *server)
{
    const struct url *url = &handle->transfer->request->url;
    bool is_secure = url->scheme == SCHEME_FTPS;
    handle->ftp_starts_with_tls = is_secure && !server->starts_plain;
    HANDLE_SET(handle, CURLOPT_USE_SSL, (long)(is_secure ? CURLUSESSL_ALL : CURLUSESSL_NONE));
    HANDLE_SET(handle, CURLOPT_URL,
               arena_printf(&handle->scratch, "%s://%.*s:%u%.*s%s",
                            handle->ftp_starts_with_tls ? "ftps" : "ftp", STR_ARG(url_host(url)), url->port,
                            STR_ARG(url_path(url)), handle->ftp_step == STEP_ENTER ? "/" : ""));
}

static enum step first_step(const struct request *request, const struct ftp_server *server)
{
    if (str_ends(url_path(&request->url), S("/")))
        return server->listing;
    return headers_get(&request->headers, S("If-Modified-Since")).len ? STEP_COMPARE : STEP_RETRIEVE;
}

void ftp_prepare(struct handle *handle)
{
    static const char *const commands[STEP_LIST + 1] = {[STEP_MLSD] = "MLSD", [STEP_LIST_ALL] = "LIST -a"};
    const struct ftp_server *server = server_of(handle);
    if (handle->ftp_step == STEP_UNSET)
        handle->ftp_step = first_step(handle->transfer->request, server);
    set_url(handle, server);
    HANDLE_SET(handle, CURLOPT_FILETIME, (long)(handle->ftp_step <= STEP_RETRIEVE));
    HANDLE_SET(handle, CURLOPT_CUSTOMREQUEST, commands[handle->ftp_step]);
    HANDLE_SET(handle, CURLOPT_NOBODY,
               (long)(handle->ftp_step == STEP_ENTER || handle->ftp_step == STEP_COMPARE));
    /* Else libcurl sends plain HTTP, password included, for an ftps URL that starts without TLS. */
    HANDLE_SET(handle, CURLOPT_HTTPPROXYTUNNEL, 1L);
    HANDLE_SET(handle, CURLOPT_FTP_FILEMETHOD, (long)CURLFTPMETHOD_SINGLECWD);
    /* libcurl blocks while it waits for the reply that ends a transfer. */
    HANDLE_SET(handle, CURLOPT_SERVER_RESPONSE_TIMEOUT, (long)handle->fetcher->settings->timeout + 1);
}

/* A 550 may mean either that there is no such file, or that it may not be read. */
static bool shows_existence(str reply)
{
    bool names_absence = str_find_nocase(reply, S("no such")) != STR_NONE ||
                         str_find_nocase(reply, S("not found")) != STR_NONE ||
                         str_find_nocase(reply, S("not exist")) != STR_NONE;
    return str_starts(reply, S("213")) || /* to MDTM or SIZE */
           (str_starts(reply, S("550")) && str_find_nocase(reply, S("denied")) != STR_NONE && !names_absence);
}

/* Some servers turn away one connection too many with the code of a wrong password. */
void ftp_handle_reply(struct handle *handle, str line)
{
    bool is_crowded =
        str_find_nocase(line, S("maximum")) != STR_NONE || str_find_nocase(line, S("too many")) != STR_NONE;
    if (str_starts(line, S("421")) || (str_starts(line, S("530")) && is_crowded))
        handle->progress.is_busy = true;
    handle->ftp_exists |= shows_existence(line);
    if (str_starts(line, S("227")) || str_starts(line, S("229"))) { /* the data connection comes next */
        handle->progress.needs_nudges = true;
        fetcher_nudge_soon(handle->fetcher);
    }
}

static void add_last_modified(struct handle *handle)
{
    curl_off_t seconds = -1;
    curl_easy_getinfo(handle->easy, CURLINFO_FILETIME_T, &seconds);
    time_t date = (time_t)seconds;
    struct tm parts;
    char text[40];
    if (date > 0 && gmtime_r(&date, &parts) &&
        strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", &parts))
        receive_add_header(handle->transfer->response, S("Last-Modified"), str_of(text));
}

static int status_of_success(struct handle *handle)
{
    const struct transfer *transfer = handle->transfer;
    if (handle->ftp_step == STEP_ENTER) {
        const char *folder =
            arena_printf(&handle->scratch, "%.*s%.*s/", STR_ARG(url_origin(&transfer->request->url)),
                         STR_ARG(url_path(&transfer->request->url)));
        receive_add_header(transfer->response, S("Location"), str_of(folder));
        return 301;
    }
    add_last_modified(handle);
    return handle->ftp_step == STEP_COMPARE ? 304 : 200;
}

/* A file that was put back from a backup is older than the copy, and one may change within a second. */
static bool is_unchanged(struct handle *handle)
{
    const header_list *conditions = &handle->transfer->request->headers;
    curl_off_t date = -1, size = -1;
    int64_t known_date = 0;
    uint64_t known_size = 0;
    curl_easy_getinfo(handle->easy, CURLINFO_FILETIME_T, &date);
    curl_easy_getinfo(handle->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
    return http_date_parse(headers_get(conditions, S("If-Modified-Since")), &known_date) &&
           date == known_date &&
           (size < 0 || !str_to_u64(headers_get(conditions, FTP_KNOWN_SIZE), &known_size) ||
            (uint64_t)size == known_size);
}

/* The step to try after this one ended so, or STEP_UNSET. */
static enum step next_step(struct handle *handle, CURLcode code, long reply)
{
    bool is_refused =
        (code == CURLE_FTP_COULDNT_RETR_FILE || code == CURLE_REMOTE_FILE_NOT_FOUND) && reply >= 500;
    bool is_unknown_command = reply >= 500 && reply <= 504;
    if (handle->ftp_step == STEP_COMPARE)
        return is_refused || (code == CURLE_OK && !is_unchanged(handle)) ? STEP_RETRIEVE : STEP_UNSET;
    if (handle->ftp_step == STEP_RETRIEVE)
        return is_refused ? STEP_ENTER : STEP_UNSET;
    if (handle->ftp_step == STEP_MLSD && is_refused) {
        if (is_unknown_command)
            server_of(handle)->listing = STEP_LIST_ALL;
        return STEP_LIST_ALL;
    }
    /* A server without options takes "-a" for a name, and lists nothing. */
    bool is_empty = code == CURLE_OK && !handle->transfer->response->body.size;
    return handle->ftp_step == STEP_LIST_ALL && (is_refused || is_empty) ? STEP_LIST : STEP_UNSET;
}

static bool should_start_plain(struct handle *handle, CURLcode code)
{
    return code == CURLE_SSL_CONNECT_ERROR && handle->ftp_starts_with_tls && !handle->progress.is_connected &&
           handle->transfer->request->url.port != IMPLICIT_TLS_PORT;
}

static int status_of(struct handle *handle, CURLcode code, long reply)
{
    if (code == CURLE_OK || handle->progress.has_enough)
        return status_of_success(handle);
    if (handle->progress.is_busy && !handle->progress.is_connected)
        return 503;
    if (code == CURLE_LOGIN_DENIED)
        return reply >= 400 && reply < 500 ? 503 : 401;
    if (reply != 550)
        return 0;
    return handle->ftp_exists ? 403 : 404;
}

bool ftp_finish(struct handle *handle, CURLcode code)
{
    struct response *response = handle->transfer->response;
    long reply = 0;
    curl_easy_getinfo(handle->easy, CURLINFO_RESPONSE_CODE, &reply);
    if (response->result)
        return true;
    if (should_start_plain(handle, code)) {
        server_of(handle)->starts_plain = true;
        return false;
    }
    enum step next = next_step(handle, code, reply);
    if (next != STEP_UNSET) {
        handle->ftp_step = next;
        return false;
    }
    /* A file that breaks off with 550 is a cut transfer, and not a missing file. */
    int status = code && response->body.size ? 0 : status_of(handle, code, reply);
    if (status)
        response->status = status;
    else
        outcome_finish(handle, code);
    if (status > 200)
        body_release(&response->body);
    return true;
}
