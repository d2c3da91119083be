/* What a link and an answer's headers say about a file to be saved. Pure. */
#pragma once

#include "model/entry.h"
#include "model/exchange.h"

struct download {
    str name;          /* from Content-Disposition, in UTF-8 and without folders; may be empty */
    str type;          /* the Content-Type, unless the name or the packing tells better */
    bool stays_packed; /* its content coding is part of the file, as that of a .tar.gz */
};

/* `storage` is empty unless it has answered in the place of `url`. The text lives in the response's arena. */
struct download download_of(struct response *response, const struct url *url, const struct url *storage);
/* Whether the link that was discovered leads to a file, as far as can be told before the request. */
bool download_is_expected(const struct url *url, const struct discovery *discovery);
/* RFC 6266 */
str disposition_file_name(struct arena *arena, str header);
