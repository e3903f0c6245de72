/* Holds a finding against its extent. Failures beyond that become a finding of their own. Where
 * there are none, the extent takes in what has been seen. */
#ifndef KERF_TRIAGE_BEYOND_H
#define KERF_TRIAGE_BEYOND_H

#include "harness/triage/examination.h"

/* Looks at the finding's latest runs, and at its kernel's survey. */
void kerf_check_finding(const kerf_investigator *investigator, kerf_finding *finding);

/* For an examination whose case fails and belongs to a finding that this worker does not know yet:
 * whether that goes beyond the extent. With `around`, also whether any of its runs or of the survey
 * does, or another finding explains the failure. What goes beyond has been investigated. */
bool kerf_goes_beyond(kerf_examination *q, kerf_extent *extent, bool around);

/* The reverse, for a pull request's base: whether it does better somewhere within the extent. */
bool kerf_falls_short(kerf_examination *q, const kerf_extent *extent);

/* Reports what the extents have gained. At the `end` it is also known which triggers have missed
 * failures. */
void kerf_report_extents(const kerf_investigator *investigator, bool end);

#endif
