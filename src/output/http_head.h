/* An exchange's heads as an archive keeps them: as HTTP/1, true to the stored body, and without secrets. */
#pragma once

#include "model/exchange.h"

/* Both append to `out`, the final empty line included. */
void http_head_of_request(struct buf *out, const struct request *request, const struct response *response);
void http_head_of_response(struct buf *out, const struct response *response);
