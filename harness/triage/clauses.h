/* Which clauses of a contract would make a kernel with a mismatch pass. */
#ifndef KERF_TRIAGE_CLAUSES_H
#define KERF_TRIAGE_CLAUSES_H

#include "harness/triage/examination.h"

/* Adds the weakest clauses under which the examination's case and a sample of others pass, as in
 * "flush_to_zero = true, ulps = 4", or says that there are none. */
void kerf_suggest_clauses(const kerf_examination *q, kerf_text *text);

#endif
