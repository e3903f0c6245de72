/* The routines of a BLAS library for GPUs, described in a table and called through libffi. */
#ifndef KERF_TARGETS_GPU_ROUTINE_H
#define KERF_TARGETS_GPU_ROUTINE_H

#include "targets/support/gpu/device.h"

#include <stdio.h>

enum {
    GPU_CLEARS_OUTPUT = 1, /* it writes only the low bytes of its result, or adds to its output */
    GPU_COUNTS_FROM_1 = 2, /* the index that it gives */
    GPU_ANY_TIE = 4,       /* it may give any index of the largest magnitude */
    GPU_IN_TF32 = 8,       /* it keeps 11 bits of each factor, so it gets only those that fit */
    GPU_BY_DEFAULT = 16    /* its f32 form is part of a run that names no target */
};

typedef struct {
    /* A * in the name stands for a prefix. `prefixes` has a word for each dtype, in the order
     * f32, f64, c64, c128, f16 and bf16, with - for none. */
    const char *name, *prefixes;
    const char *op, *takes, *layouts;
    const char *arguments; /* in brackets, as in a launch, but for the library's own */
    unsigned traits;
    const char *requires;
    const char *function;   /* if it is not the name */
    kerf_dtype accumulator; /* if it is not the usual one */
} gpu_routine;

typedef struct {
    void *handle;       /* from dlopen */
    const char *suffix; /* that a symbol may have; or NULL */
    bool computes_in_half;
    /* Calls the routine with gpu_routine_call, and judges its status. */
    kerf_status (*call)(const gpu_work *work);
    /* For a repro: its includes, and the arguments before and after the routine's own. */
    const char *link_flag, *repro_head, *repro_last;
    void (*write_first)(const gpu_work *work, FILE *out); /* may be NULL */
} gpu_library;

/* The functions keep libffi out of the plugins that have no routines. */
typedef struct gpu_bound_routine {
    const gpu_library *library;
    const gpu_routine *about;
    void (*function)(void);
    bool (*before)(const gpu_work *work); /* false for a case that it cannot be judged on */
    void (*after)(const gpu_work *work);
    kerf_status (*call)(const gpu_work *work);
    void (*write_before)(const gpu_work *work, FILE *out);
    void (*write_call)(const gpu_work *work, FILE *out);
    void (*write_after)(const gpu_work *work, FILE *out);
} gpu_bound_routine;

/* Adds those that the library defines and the device can run. Fails with gpu_problem. */
bool gpu_offer_routines(kerf_library *target, const gpu_device *device, const gpu_library *library,
                        const gpu_routine *routines, size_t count);

/* Calls the routine, with `first` pointers of `own` before its arguments and `last` after them. */
int gpu_routine_call(const gpu_work *work, void **own, int first, int last);

#endif
