/* The quarantine's count of the copy's pages, by which an update is refused as a whole. */
#pragma once

#include "crawl/quarantine.h"

/* Whether enough pages are sound that no answer can be that of most. */
bool census_shows_sound_site(const struct quarantine *quarantine);
/* Stops the run if most pages have turned into one answer. */
void census_refuse_bad_night(struct quarantine *quarantine);
