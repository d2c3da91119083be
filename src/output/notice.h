/* The pages that a mirror's links open in place of an address that would act on the live site. Pure. */
#pragma once

#include "base/buf.h"
#include "model/link_list.h"

/* Of its file, at the top of the mirror. No URL gets such a name: see names.h. */
str notice_file_name(enum notice notice);
void notice_add_page(struct buf *out, enum notice notice);
