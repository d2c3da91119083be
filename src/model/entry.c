#include "model/entry.h"

#include <stdio.h>

const char *state_name(enum state state)
{
    static const char *const names[STATE_COUNT] = {
        [STATE_QUEUED] = "queued",   [STATE_STORED] = "stored",       [STATE_REDIRECT] = "redirect",
        [STATE_SKIPPED] = "skipped", [STATE_FAILED] = "failed",       [STATE_FORBIDDEN] = "forbidden",
        [STATE_GONE] = "gone",       [STATE_MENTIONED] = "mentioned",
    };
    return names[state];
}

struct entry entry_copy(struct arena *arena, const struct entry *entry)
{
    struct entry own = *entry;
    own.url = url_copy(arena, &entry->url);
    str *texts[] = {&own.reason.text,           &own.version.content_type, &own.version.etag,
                    &own.version.last_modified, &own.version.name,         &own.links,
                    &own.discovery.label,       &own.version.canonical};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = texts[i]->len ? arena_str(arena, *texts[i]) : (str){0};
    return own;
}

time_t version_modified_at(const struct stored_version *version)
{
    char date[64];
    struct tm parts = {0};
    snprintf(date, sizeof date, "%.*s", STR_ARG(version->last_modified));
    return strptime(date, "%a, %d %b %Y %H:%M:%S GMT", &parts) ? timegm(&parts) : 0;
}
