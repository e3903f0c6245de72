#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* Memory that is not shared with the host has a margin of canaries on each side. */
typedef struct {
    cl_mem handle, whole;
    char *host;
    size_t lead, size;
} device_buffer;

enum { DEVICE_MARGIN = 4096 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_kernel kernels[4];
static FILE *oclgrind_log;

static void start_device(void)
{
    cl_platform_id platforms[16];
    cl_device_id devices[64];
    cl_uint platform_count = 0, count = 0, more;
    char path[32];
    if (queue)
        return;
    if (OCLGRIND && (oclgrind_log = tmpfile())) {
        snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(oclgrind_log));
        setenv("OCLGRIND_LOG", path, 1);
    }
    clGetPlatformIDs(16, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count; i++)
        if (clGetDeviceIDs(platforms[i], DEVICE_TYPE, 64 - count, devices + count, &more) == 0)
            count += more;
    need(count > DEVICE_INDEX, "no such OpenCL device");
    device = devices[DEVICE_INDEX];
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    need(queue != NULL, "the device does not start");
}

static device_buffer to_device(void *host, size_t lead, size_t size, int is_input)
{
    device_buffer it = {NULL, NULL, host, lead, size};
    const size_t whole = lead + size + 2 * DEVICE_MARGIN;
    cl_ulong most;
    (void)is_input;
    clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof most, &most, NULL);
    if (lead + size == 0)
        return it;
    if (SHARES_MEMORY) {
        it.handle = clCreateBuffer(context, CL_MEM_USE_HOST_PTR,
                                   lead + size < most ? lead + size : most, it.host - lead, NULL);
        if (OCLGRIND) /* which takes it to be uninitialized until then */
            clEnqueueUnmapMemObject(queue, it.handle,
                                    clEnqueueMapBuffer(queue, it.handle, CL_TRUE, CL_MAP_WRITE, 0,
                                                       lead + size, 0, NULL, NULL, NULL),
                                    0, NULL, NULL);
    } else {
        char *image = memset(malloc(whole), DEVICE_CANARY, whole);
        memcpy(image + DEVICE_MARGIN + lead, host, size);
        it.whole = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, whole, image, NULL);
        it.handle = clCreateSubBuffer(it.whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                      &(cl_buffer_region){DEVICE_MARGIN, lead + size}, NULL);
        free(image);
    }
    need(it.handle != NULL, "no device memory");
    return it;
}

static int from_device(device_buffer it)
{
    const size_t first = DEVICE_MARGIN + it.lead, whole = first + it.size + DEVICE_MARGIN;
    if (!it.whole)
        return 1;
    unsigned char *image = malloc(whole);
    return succeeded(clEnqueueReadBuffer(queue, it.whole, 1, 0, whole, image, 0, NULL, NULL)) &&
           take_image(image, whole, first, it.host, it.size);
}

static inline int build(const char *source, const char **options, const char **functions)
{
    static char text[1 << 16] = MORE_OPTIONS;
    if (kernels[0])
        return 1;
    for (; *options; options++)
        strcat(strcat(text, " "), *options);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, text, NULL, NULL) != 0) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
        return failed_to_build(text);
    }
    for (int i = 0; functions[i]; i++)
        need((kernels[i] = clCreateKernel(program, functions[i], NULL)) != NULL, functions[i]);
    return 1;
}

static inline int launch(int index, const size_t *grid, const size_t *group, size_t unused,
                         const argument *arguments)
{
    const size_t items[] = {grid[0] * group[0], grid[1] * group[1], grid[2] * group[2]};
    (void)unused;
    for (cl_uint i = 0; arguments[i].size > 0; i++)
        need(clSetKernelArg(kernels[index], i, arguments[i].size, arguments[i].value) == 0,
             "an argument does not fit the kernel");
    return succeeded(
        clEnqueueNDRangeKernel(queue, kernels[index], 3, NULL, items, group, 0, NULL, NULL));
}

static int finish(void)
{
    int good = succeeded(clFinish(queue));
    for (int c; oclgrind_log && (c = fgetc(oclgrind_log)) != EOF; good = 0)
        fputc(c, stderr);
    return good;
}
