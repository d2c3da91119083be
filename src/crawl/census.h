/* The quarantine's count of the copy's pages, by which an update is refused as a whole. */
#pragma once

#include "crawl/quarantine.h"

/* Whether enough pages are sound that no answer can be that of most. */
bool census_shows_sound_site(const struct quarantine *quarantine);
/* False if most pages have turned into one answer, which stops the run, and while it asks whether they have.
 */
bool census_clears_site(struct quarantine *quarantine);
