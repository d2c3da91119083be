#include "fetch/http_date.h"

#include <curl/curl.h>

bool http_date_parse(str text, int64_t *seconds)
{
    char date[64];
    snprintf(date, sizeof date, "%.*s", STR_ARG(text));
    *seconds = curl_getdate(date, NULL);
    return *seconds >= 0;
}
