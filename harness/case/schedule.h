/* The calls of a case besides its own. */
#ifndef KERF_CASE_SCHEDULE_H
#define KERF_CASE_SCHEDULE_H

#include "harness/case/domain.h"

/* Call number `index`, as a case of its own that runs once. Number schedule.others is the case's
 * own call, which comes last. */
void kerf_schedule_call(const kerf_domain *domain, const kerf_case *it, int index, kerf_case *call);

/* The tensors that all calls share, address and contents, one bit each. */
uint32_t kerf_schedule_shared(const kerf_domain *domain, const kerf_case *it);

/* Gives another call the parameters of `call`, as far as the case may then be repaired. */
void kerf_schedule_set_other(kerf_case *it, int index, const kerf_case *call);

/* For a case whose own call is valid. False if the kernel does not take such a schedule. */
bool kerf_schedule_repair(const kerf_domain *domain, kerf_case *it, const kerf_geometry *geometry);

#endif
