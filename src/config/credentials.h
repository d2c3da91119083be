/* Which origins get which credentials. */
#pragma once

#include "config/loader.h"

/* Compiles the top level and the sites to identities and password rules, once the start URLs are known. */
bool credentials_complete(struct loader *loader);
