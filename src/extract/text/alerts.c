#include "extract/text/alerts.h"

#include "extract/text/regions.h"

enum {
    MAX_ALERTS = 16,
    MAX_ALERT_SIZE = 400,
};

void alerts_open(struct alerts *alerts, const struct token *tag, size_t depth, str plain)
{
    if (!alerts->depth && region_is_alert(tag))
        *alerts = (struct alerts){depth, plain.len, region_is_calm(tag)};
}

void alerts_close(struct alerts *alerts, struct source *source, size_t depth, str plain)
{
    if (depth != alerts->depth)
        return;
    alerts->depth = 0;
    str line = source_keep_line(source, str_skip(plain, alerts->start), MAX_ALERT_SIZE);
    if (!alerts->is_calm && line.len > source->document->error_alert.len)
        source->document->error_alert = line;
    if (line.len && source->document->alerts.count < MAX_ALERTS)
        VEC_PUSH_IN(source->arena, &source->document->alerts, line);
}
