/* Writes one call as C statements that need no kerf: for `kerf repro`, and for tools that watch a
 * whole program. They use each tensor as a pointer under its own name, and these of the runtime:
 *     start_device()  finish()  build(source, options, functions)  launch(index, grid, group, ...)
 *     to_device(address, lead, size, is_input)  from_device(buffer)
 * Each returns 0 for a fault, and ends the program if it cannot run. */
#ifndef KERF_TARGETS_GPU_SCRIPT_H
#define KERF_TARGETS_GPU_SCRIPT_H

#include "targets/support/gpu/work.h"

#include <stdio.h>

/* What each runtime's functions build on. */
extern const char gpu_host_text[];

void gpu_write_head(const gpu_work *work, FILE *out);
void gpu_write_call(const gpu_work *work, FILE *out);

/* An argument as a C expression. */
void gpu_write_value(const gpu_work *work, const gpu_value *value, FILE *out);

/* A kerf_kernel's `repro`. */
void gpu_repro(const kerf_call *call, kerf_repro *repro);

#endif
