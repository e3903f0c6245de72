/* What stands behind the kerf_call that an adapter gets. */
#ifndef KERF_WORKER_CALL_H
#define KERF_WORKER_CALL_H

#include "harness/worker/runner.h"

struct kerf_call {
    const kerf_kernel *kernel;
    const kerf_case *it;
    const kerf_tensor *tensors;
    kerf_progress *progress;
    void *instance;
};

#endif
