/* Nutch's files. */
#pragma once

#include "config/loader.h"

/* Reads what --nutch-conf, --nutch-auth and --nutch-urlfilter name. */
bool nutch_read(struct loader *loader);

/* httpclient-auth.xml */
bool nutch_auth_read(struct loader *loader, const struct written *file);
/* regex-urlfilter.txt */
bool nutch_filter_read(struct loader *loader, const struct written *file);
