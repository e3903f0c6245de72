/* What PyTorch allocates on the device. Any thread may allocate and free. */
#ifndef KERF_TARGETS_PY_DEVICE_HEAP_H
#define KERF_TARGETS_PY_DEVICE_HEAP_H

#include "kerf/target.h"

/* Names the call that is given up if the driver fails. */
void device_heap_begin(const kerf_call *call);

void device_heap_guard(uint32_t poison);

/* Ends the guarding. With `check`, for which the device must be idle and sound, it reports a write
 * beside any block since device_heap_guard. */
kerf_status device_heap_end(bool check);

#endif
