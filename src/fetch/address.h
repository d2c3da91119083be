/* Tells the public internet from loopback, private, link-local and other special addresses. Pure. */
#pragma once

#include <sys/socket.h>

#include "base/str.h"

bool address_is_public(const struct sockaddr *address);
/* For an address in text, with or without brackets. False for anything else. */
bool address_text_is_public(str text);
/* What a URL's host shows unresolved: false for a private literal, localhost and a name of one label. */
bool host_looks_public(str host);
