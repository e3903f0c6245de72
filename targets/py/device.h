/* Guarded CUDA memory for checks in Python. python/kerf/checking/device_memory.py calls these
 * through ctypes, and PyTorch calls the last two as its allocator. The process owns all memory. */
#ifndef KERF_TARGETS_PY_DEVICE_H
#define KERF_TARGETS_PY_DEVICE_H

#include "kerf/target.h"

#pragma GCC visibility push(default)

/* Gives the architecture, as in "sm_90", or else NULL and a problem. It starts nothing, so this
 * process may still fork. `advice` must last: it ends the message of each failure of the driver. */
const char *kerf_device_open(const char *advice, const char **problem);

/* Comes first in each call, before anything is allocated. */
void kerf_device_begin(const kerf_call *call);

/* Copies a tensor of the call, and gives the address of its first element; 0 if it is too large.
 * `name` must last until kerf_device_end. */
uint64_t kerf_device_give(const char *name);

/* From now on, what is allocated is guarded, and holds `poison`. */
void kerf_device_guard(uint32_t poison);

/* Ends that, waits, and copies the tensors back. KERF_FAULTED if it has reported a fault. */
kerf_status kerf_device_end(void);

/* Without memory, the run ends: PyTorch would take NULL for an address. NULL is only for a size of
 * 0, and for a context that a fault has spoilt. */
void *kerf_device_allocate(size_t size, int device, void *stream);
void kerf_device_free(void *memory, size_t size, int device, void *stream);

#pragma GCC visibility pop

#endif
