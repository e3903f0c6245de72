/* The state of the OpenCL runtime in this process. */
#ifndef KERF_TARGETS_OPENCL_RUNTIME_H
#define KERF_TARGETS_OPENCL_RUNTIME_H

#include "targets/support/gpu/device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef enum {
    OPENCL_COPIED, /* any device: tensors are copied, between canaries */
    OPENCL_POCL,   /* kernels work on the host's own memory, between its guard pages */
    OPENCL_OCLGRIND
} opencl_mode;

typedef struct {
    opencl_mode mode;
    const char *driver; /* the only one that the loader may see, or NULL */
    cl_device_type type;
    unsigned index; /* among the devices of that type, over all platforms */
    struct opencl_facts {
        char version[384];
        cl_ulong largest_buffer;
        cl_device_fp_config single, wide;
        bool half;
    } facts;
    /* These are NULL until the first call. */
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} opencl_runtime;

extern opencl_runtime opencl;

/* Makes the context and the queue, once. */
void opencl_start(const kerf_call *call);

/* The option that makes f32 division and roots as exact as the oracle takes them to be, or "". */
const char *opencl_exact_division(void);

/* What a status of the runtime means for the case. It ends the run if memory has run out. */
kerf_status opencl_judge(const kerf_call *call, cl_int status, const char *function);

/* A compiler may install signal handlers, which would hide a kernel's faults from kerf. */
void opencl_restore_handlers(void);

/* Call before the context is made, and after each wait for the queue. */
void oclgrind_listen(void);
kerf_status oclgrind_verdict(const kerf_call *call);

#endif
