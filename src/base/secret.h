/* A password, token or key. The type is opaque so that printing one takes a deliberate secret_reveal(). */
#pragma once

#include "base/buf.h"

struct secret;

/* Copies `value`. The secret lasts until secrets_wipe(). Any thread may call these. */
const struct secret *secret_new(str value);
/* For an ordinary value given as a secret, such as a Referer header: masking it would damage other text. */
const struct secret *secret_new_unmasked(str value);
/* Ends in NUL. Empty for NULL. */
str secret_reveal(const struct secret *secret);

/* Appends a message or a header, with each secret in it masked; see mask.h. */
void secrets_mask(struct buf *out, str text);

void secrets_wipe(void);
