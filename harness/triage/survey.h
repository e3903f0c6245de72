/* A survey of a kernel: some hundred small cases that are the same whatever the seed and engine.
 * When one that passed comes to fail, the kernel has changed for the worse. */
#ifndef KERF_TRIAGE_SURVEY_H
#define KERF_TRIAGE_SURVEY_H

#include "harness/triage/examination.h"

/* They run at the first call for a kernel. The investigator owns the list. */
kerf_runs *kerf_survey(const kerf_investigator *investigator, const kerf_runnable *kernel);

/* Adds to the examination's runs some that differ from its smallest case in several things at once,
 * and lie outside its trigger. If one fails, the trigger tells only a part of the fault. */
void kerf_survey_around(kerf_examination *q);

#endif
