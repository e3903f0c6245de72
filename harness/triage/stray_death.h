/* Finds the case that made the executor's child die outside any kernel. */
#ifndef KERF_TRIAGE_STRAY_DEATH_H
#define KERF_TRIAGE_STRAY_DEATH_H

#include "harness/triage/examination.h"

/* Reports that case as a finding. Fails if no recent case is to blame, since kerf then is. */
bool kerf_blame_stray_death(const kerf_investigator *investigator, const kerf_verdict *verdict,
                            kerf_error *error);

#endif
