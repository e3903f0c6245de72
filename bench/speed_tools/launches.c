/* launches pocl|gpu: prints how often in a second a small OpenCL kernel can be launched and waited
 * for, with no copies and no checks. */
#define CL_TARGET_OPENCL_VERSION 120

#include "base/clock.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_device_id first_device(cl_device_type type)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; !device && i < count && i < 16; i++)
        clGetDeviceIDs(platforms[i], type, 1, &device, NULL);
    return device;
}

int main(int count, char **words)
{
    const char *source = "__kernel void twice(__global float *x) { x[get_global_id(0)] *= 2; }";
    const size_t items = 128;
    const size_t group = 64;
    const double seconds = 2;
    setenv("POCL_DEVICES", "basic", 1);
    cl_device_id device = first_device(
        count > 1 && strcmp(words[1], "gpu") == 0 ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
    if (!device)
        return 2;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "twice", NULL);
    cl_mem x = clCreateBuffer(context, CL_MEM_READ_WRITE, items * sizeof(float), NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &x);
    long launches = 0;
    for (double start = 0; launches == 0 || kerf_now() - start < seconds; launches++) {
        if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL) !=
                CL_SUCCESS ||
            clFinish(queue) != CL_SUCCESS)
            return 1;
        if (launches == 0) /* the first one compiles */
            start = kerf_now();
    }
    printf("%.0f\n", (double)launches / seconds);
    return 0;
}
