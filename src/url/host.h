/* The host parser of the URL Standard (section 3.5). Private to this module. */
#pragma once

#include "base/buf.h"

/* Appends the host that `input` names: a domain in ASCII, or an address. False if it names none. */
bool host_add(struct buf *out, str input);
/* For what host_add() made. */
bool host_is_address(str host);
