/* The key for one-time codes as sites show it: in base32, or as the otpauth URI of their QR code. */
#pragma once

#include "config/values.h"

bool parse_totp_key(struct loader *loader, str text, struct value *value);
