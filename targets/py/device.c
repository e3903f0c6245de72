#include "targets/py/device.h"

#include "targets/py/device_heap.h"
#include "targets/support/cuda/runtime.h"

static struct {
    const kerf_call *call;
    gpu_buffer buffers[GPU_MAX_BUFFERS];
    int count;
} given;

const char *kerf_device_open(const char *advice, const char **problem)
{
    kerf_library library = {0};
    cuda.advice = advice;
    cuda_open_driver(&library);
    *problem = gpu_problem();
    return library.isa;
}

void kerf_device_begin(const kerf_call *call)
{
    given.call = call;
    cuda_start(call);
    device_heap_begin(call);
}

uint64_t kerf_device_give(const char *name)
{
    if (given.count == GPU_MAX_BUFFERS)
        kerf_give_up(given.call, "it has too many tensors for the device");
    gpu_buffer *buffer = &given.buffers[given.count];
    *buffer = gpu_buffer_of(given.call, name, given.count);
    if (!cuda_give(given.call, buffer))
        return 0;
    given.count++;
    return buffer->handle + (uint64_t)((uint8_t *)buffer->tensor.data - buffer->begin);
}

void kerf_device_guard(uint32_t poison)
{
    /* A copy may still be under way, and PyTorch's own streams do not wait for it. */
    cuda_require(given.call, cuda.cuCtxSynchronize(), "finish what comes before the kernel");
    device_heap_guard(poison);
}

kerf_status kerf_device_end(void)
{
    const int count = given.count;
    const int waited = cuda.cuCtxSynchronize();
    kerf_status status = device_heap_end(waited == DRIVER_OK);
    given.count = 0;
    if (waited != DRIVER_OK)
        return cuda_judge(given.call, waited);
    for (int i = 0; i < count; i++) {
        const kerf_status found = cuda_take_back(given.call, &given.buffers[i], status == KERF_OK);
        status = found == KERF_OK ? status : found;
    }
    return status;
}
