/* Turns descriptions into the kernels of a target. Each function returns false with gpu_problem. */
#ifndef KERF_TARGETS_GPU_OFFER_H
#define KERF_TARGETS_GPU_OFFER_H

#include "targets/support/gpu/device.h"

/* Adds a kernel that gpu_kernel describes, with `about`'s name, dtypes, domain and contract. */
void gpu_offer_kernel(kerf_library *library, const gpu_device *device, kerf_kernel about,
                      const gpu_kernel *kernel);

/* Adds the kernels that the comments in `text` describe. With `by_default`, the first dtype of each
 * is part of a run that names no target. */
bool gpu_offer_source(kerf_library *library, const gpu_device *device, const gpu_source *source,
                      const char *text, bool by_default);

typedef struct {
    const char *name, *text;
    bool by_default;
} gpu_built_in;

/* The whole of a target's `open`: for sources that use portable.cl, for kerf's own kernels, and for
 * the user's file. */
bool gpu_open_built_in(kerf_library *library, const gpu_built_in *sources, size_t count);
bool gpu_open_own_kernels(kerf_library *library);
bool gpu_open_file(kerf_library *library);

/* Passes gpu_problem on as the library's error, and returns `opened`. */
bool gpu_opened(kerf_library *library, bool opened);

#endif
