/* The origins and directories of a chain's start URLs. A zeroed one is empty and ready. */
#pragma once

#include "base/map.h"
#include "url/url.h"

struct homes {
    struct map origins; /* to their `struct home` */
    struct arena arena;
    struct buf path; /* scratch */
};

/* With `logs_in`, a root that is a login page stands for the site behind it. */
void homes_add(struct homes *homes, const struct url *root, bool logs_in);
/* Gives `to`'s origin the directories of `from`'s. */
void homes_add_twin(struct homes *homes, const struct url *from, const struct url *to);
void homes_release(struct homes *homes);

bool homes_have_origin(const struct homes *homes, const struct url *url);
/* Whether the origin is known only as the twin of a start URL's. */
bool homes_have_twin(const struct homes *homes, const struct url *url);
/* Whether the URL is on one of the origins, but under none of the directories there. */
bool homes_is_outside(struct homes *homes, const struct url *url);
