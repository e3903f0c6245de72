/* The slow path of triage: all that is done to one failure to learn which finding it is. */
#ifndef KERF_TRIAGE_INVESTIGATE_H
#define KERF_TRIAGE_INVESTIGATE_H

#include "harness/triage/examination.h"

/* What the caller knows of a failure. All of it may be zero. */
typedef struct {
    bool is_news;              /* it is like no known one, so it is stored before anything else */
    const kerf_extent *beyond; /* it goes beyond this, and must stay beyond while it shrinks */
    const char *id;            /* it is stored under this already, as it came */
} kerf_lead;

/* Returns the finding, which is reported if it is new. NULL for a hang that does not come again,
 * or if the worker has no room for another finding. */
kerf_finding *kerf_investigate(const kerf_investigator *investigator, const kerf_runnable *kernel,
                               const kerf_case *it, const kerf_verdict *verdict, kerf_lead lead);

/* A finding that is known by its signature alone, with the case as it is. */
kerf_finding *kerf_file_unminimized(const kerf_investigator *investigator,
                                    const kerf_runnable *kernel, const kerf_case *it,
                                    const kerf_verdict *verdict);

#endif
