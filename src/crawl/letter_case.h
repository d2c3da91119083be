/* Links that spell a start URL's directory in another letter case, which many servers ignore. */
#pragma once

#include "crawl/origin.h"
#include "scope/scope.h"

/* The verdict on the URL as the start URL would spell it, if there is such a one; otherwise `refusal`. */
struct verdict letter_case_judge(const struct scope *scope, const struct candidate *candidate,
                                 struct verdict refusal);
/* Calls the job's `done` once the `letter_case` of the request's origin is known. */
void letter_case_find_out(struct origins *origins, const struct first_request *first, struct job *job);
void case_probe_free(struct case_probe *probe);
