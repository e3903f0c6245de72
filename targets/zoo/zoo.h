/* What the kernels of the bug zoo share. Each file here is compiled twice: with FIXED as 0 it has
 * one fault, and with FIXED as 1 it is the twin that has none. manifest.toml lists them. */
#ifndef KERF_TARGETS_ZOO_ZOO_H
#define KERF_TARGETS_ZOO_ZOO_H

#include "kerf/target.h"

#include <stdlib.h>
#include <string.h>

/* The fields that the kerf_plugin of each pair has. */
#define ZOO_TARGET                                                         \
    .abi_version = KERF_ABI_VERSION, .name = ZOO_NAME, .on_request = true, \
    .summary = FIXED ? "the twin of a planted fault" : "a planted fault"

/* Defines the plugin of a file with one kernel, from that kernel's fields. */
#define ZOO_KERNEL(...)                                  \
    static const kerf_kernel zoo_kernel = {__VA_ARGS__}; \
    const kerf_target kerf_plugin = {ZOO_TARGET, .kernels = &zoo_kernel, .kernel_count = 1}

static inline int64_t count_of(const kerf_call *call, const char *tensor)
{
    return kerf_elements(kerf_tensor_of(call, tensor));
}

static inline int64_t stride_of(const kerf_call *call, const char *tensor, int axis)
{
    return kerf_tensor_of(call, tensor)->strides[axis];
}

static inline int64_t last_size(const kerf_call *call, const char *tensor)
{
    const kerf_tensor *view = kerf_tensor_of(call, tensor);
    return view->shape[view->rank - 1];
}

/* Uncleared room for `count` items. Unlike malloc's, NULL always means that there is none. */
static inline void *allocate(int64_t count, size_t size)
{
    const uint64_t items = (uint64_t)kerf_max(count, 1);
    return items > SIZE_MAX / size ? NULL : malloc((size_t)items * size);
}

/* The windows of a convolution or pooling over one axis. */
typedef struct {
    int64_t size, kernel, stride, before, after;
    int64_t planes, outputs; /* batch times channels; windows in each plane */
} windows;

static inline windows windows_of(const kerf_call *call)
{
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    return (windows){kerf_ints(call, "size")[0],
                     kerf_ints(call, "kernel")[0],
                     kerf_ints(call, "stride")[0],
                     kerf_ints(call, "pad_begin")[0],
                     kerf_ints(call, "pad_end")[0],
                     output->shape[0] * output->shape[1],
                     output->shape[2]};
}

/* The larger, or NaN if either is. */
static inline float larger(float a, float b)
{
    return a > b || __builtin_isnan(a) ? a : b;
}

#endif
