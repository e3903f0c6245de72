/* Gives tensors to an OpenCL device, and takes them back. */
#include "targets/support/gpu/mirror.h"
#include "targets/support/opencl/runtime.h"

/* A sub-buffer starts this far into its parent, which is more alignment than any device asks for.
 */
enum { ORIGIN = 4096 };

/* Oclgrind interprets about a million instructions a second. */
enum { OCLGRIND_BYTES = 1 << 12, OCLGRIND_ITEMS = 1 << 12, OCLGRIND_SECONDS = 60 };

static cl_mem parents[GPU_MAX_BUFFERS];

static cl_mem memory_of(const gpu_buffer *buffer)
{
    return (cl_mem)(uintptr_t)buffer->handle; /* NOLINT(performance-no-int-to-ptr) */
}

/* PoCL hands a kernel the host's address and checks no bounds, so it runs a tensor that is larger
 * than it would admit to. */
static cl_mem share(const gpu_buffer *buffer, cl_int *status)
{
    const size_t size = buffer->lead + buffer->size;
    return clCreateBuffer(opencl.context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                          size < opencl.facts.largest_buffer ? size : opencl.facts.largest_buffer,
                          buffer->begin - buffer->lead, status);
}

/* Oclgrind takes the host's memory to be uninitialized until it has been mapped for writing. */
static cl_mem share_as_written(const gpu_buffer *buffer, cl_int *status)
{
    cl_mem memory = share(buffer, status);
    void *mapped = memory ? clEnqueueMapBuffer(opencl.queue, memory, CL_TRUE, CL_MAP_WRITE, 0,
                                               buffer->lead + buffer->size, 0, NULL, NULL, status)
                          : NULL;
    if (mapped)
        *status = clEnqueueUnmapMemObject(opencl.queue, memory, mapped, 0, NULL, NULL);
    return memory;
}

static gpu_image image_of(const gpu_buffer *buffer)
{
    return (gpu_image){-(int64_t)buffer->lead - GPU_MARGIN, (int64_t)buffer->size + GPU_MARGIN,
                       gpu_image_room()};
}

static cl_mem upload(const gpu_buffer *buffer, cl_int *status)
{
    cl_mem *parent = &parents[buffer->slot];
    const gpu_image image = image_of(buffer);
    if (!*parent)
        *parent = clCreateBuffer(opencl.context, CL_MEM_READ_WRITE,
                                 GPU_LARGEST_ORDINARY + 2 * ORIGIN, NULL, status);
    if (!*parent)
        return NULL;
    gpu_image_pack(buffer, image);
    *status = clEnqueueWriteBuffer(opencl.queue, *parent, CL_TRUE, ORIGIN - GPU_MARGIN,
                                   (size_t)(image.to - image.from), image.bytes, 0, NULL, NULL);
    if (*status != CL_SUCCESS)
        return NULL;
    return clCreateSubBuffer(*parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){ORIGIN, buffer->lead + buffer->size}, status);
}

static kerf_status download(const kerf_call *call, const gpu_buffer *buffer)
{
    const gpu_image image = image_of(buffer);
    const cl_int status =
        clEnqueueReadBuffer(opencl.queue, parents[buffer->slot], CL_TRUE, ORIGIN - GPU_MARGIN,
                            (size_t)(image.to - image.from), image.bytes, 0, NULL, NULL);
    return status == CL_SUCCESS ? gpu_image_unpack(call, buffer, image)
                                : opencl_judge(call, status, "clEnqueueReadBuffer");
}

static bool fits(const gpu_work *work)
{
    static const size_t largest[] = {[OPENCL_COPIED] = GPU_LARGEST_ORDINARY,
                                     [OPENCL_POCL] = SIZE_MAX,
                                     [OPENCL_OCLGRIND] = OCLGRIND_BYTES};
    const gpu_kernel *kernel = work->kernel;
    for (int i = 0; i < kernel->buffer_count; i++) {
        const gpu_buffer *buffer = &work->buffers[i];
        /* A library checks a buffer's size. */
        if (buffer->size > largest[opencl.mode] ||
            (kernel->routine && buffer->lead + buffer->size > opencl.facts.largest_buffer))
            return false;
    }
    for (int i = 0; opencl.mode == OPENCL_OCLGRIND && i < kernel->launch_count; i++)
        if (work->dispatches[i].items > OCLGRIND_ITEMS)
            return false;
    return true;
}

kerf_status gpu_device_begin(gpu_work *work)
{
    static cl_mem (*const give[])(const gpu_buffer *, cl_int *) = {
        [OPENCL_COPIED] = upload, [OPENCL_POCL] = share, [OPENCL_OCLGRIND] = share_as_written};
    if (!fits(work))
        return KERF_UNSUPPORTED;
    opencl_start(work->call);
    if (opencl.mode == OPENCL_OCLGRIND)
        kerf_allow_seconds(work->call, OCLGRIND_SECONDS);
    for (int i = 0; i < work->kernel->buffer_count; i++) {
        gpu_buffer *buffer = &work->buffers[i];
        cl_int status = CL_SUCCESS;
        if (!gpu_owns_memory(work, i))
            buffer->handle = work->buffers[buffer->slot].handle;
        else if (buffer->lead + buffer->size > 0) /* OpenCL has no empty buffers */
            buffer->handle = (uintptr_t)give[opencl.mode](buffer, &status);
        if (status != CL_SUCCESS)
            kerf_give_up(work->call, gpu_format("the device has no memory for %s (OpenCL error %d)",
                                                buffer->name, status));
    }
    return KERF_OK;
}

kerf_status gpu_device_end(gpu_work *work, kerf_status status)
{
    kerf_status found = KERF_OK;
    if (status == KERF_OK && opencl.mode == OPENCL_COPIED && clFlush(opencl.queue) == CL_SUCCESS)
        kerf_while_waiting(work->call);
    if (opencl.queue && status != KERF_FAULTED)
        found = opencl_judge(work->call, clFinish(opencl.queue), "clFinish");
    if (opencl.queue && opencl.mode == OPENCL_OCLGRIND && found == KERF_OK)
        found = oclgrind_verdict(work->call);
    for (int i = 0; i < work->kernel->buffer_count; i++) {
        const gpu_buffer *buffer = &work->buffers[i];
        if (!gpu_owns_memory(work, i) || !buffer->handle)
            continue;
        if (opencl.mode == OPENCL_COPIED && found == KERF_OK && status != KERF_FAULTED)
            found = download(work->call, buffer);
        clReleaseMemObject(memory_of(buffer));
    }
    return found == KERF_OK ? status : found;
}
