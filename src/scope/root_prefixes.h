/* The origins and directories of a chain's start URLs. A zeroed one is empty and ready. */
#pragma once

#include "base/map.h"
#include "url/url.h"

struct root_prefixes {
    struct map origins; /* to their `struct origin_prefixes` */
    struct arena arena;
};

/* With `logs_in`, a root that is a login page stands for the site behind it. */
void root_prefixes_add(struct root_prefixes *prefixes, const struct url *root, bool logs_in);
/* Gives `to`'s origin the directories of `from`'s. */
void root_prefixes_add_alias(struct root_prefixes *prefixes, const struct url *from, const struct url *to);
/* Admits the one path that a redirect has led to, since that may be only a detour. */
void root_prefixes_add_stop(struct root_prefixes *prefixes, const struct url *url);
/* The redirects of `root` have ended at `page`, so what lies beside or below that is admitted too. */
void root_prefixes_settle(struct root_prefixes *prefixes, const struct url *root, const struct url *page);
void root_prefixes_release(struct root_prefixes *prefixes);

bool root_prefixes_have_origin(const struct root_prefixes *prefixes, const struct url *url);
/* Whether the origin is known only as an alias of a start URL's. */
bool root_prefixes_have_alias(const struct root_prefixes *prefixes, const struct url *url);
/* Whether the URL is on one of the origins, but under none of the directories there. */
bool root_prefixes_is_outside(const struct root_prefixes *prefixes, const struct url *url);
bool root_prefixes_have_stop(const struct root_prefixes *prefixes, const struct url *url);
/* If the URL begins with one of the directories in another letter case, appends it in the directory's. */
bool root_prefixes_respell(const struct root_prefixes *prefixes, const struct url *url, struct buf *href);
