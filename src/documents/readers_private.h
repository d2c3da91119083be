/* One reader for each format. A problem goes to the draft. */
#pragma once

#include "documents/draft_private.h"

void read_pdf(struct draft *draft, const struct body *body);
void read_archive(struct draft *draft, const struct body *body);
void read_compound(struct draft *draft, const struct body *body);
void read_rtf(struct draft *draft, str bytes);
void read_mail(struct draft *draft, str bytes);
void read_csv(struct draft *draft, str content_type, str bytes);

/* UTF-8 rows, as one table. */
void add_csv_table(struct draft *draft, str text, char delimiter);
/* The one that parts the first rows evenly; NUL if none does. */
char csv_delimiter(str text);
bool looks_like_mail(str start);
