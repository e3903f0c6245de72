/* The fills `few` and `peaks`: a plain background, and in each line along one long axis a few
 * elements that stand out. Where a bound on a long sum says nothing, it still does of these. */
#ifndef KERF_CASE_SPIKES_H
#define KERF_CASE_SPIKES_H

#include "harness/case/case.h"

/* Writes those that stand out, among `count` scalars. A tiled tensor's tile counts as one line. */
void kerf_add_spikes(const kerf_tensor_spec *spec, const kerf_tensor *view, bool tiled,
                     uint64_t *bits, int64_t count);

#endif
