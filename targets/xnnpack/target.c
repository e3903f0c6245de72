/* XNNPACK's operators, with the API of February 2022 that Debian 12 ships. */
#include "targets/xnnpack/api.h"

#include <cpuinfo.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* docs/targets.md gives the source of each clause. */
/* clang-format off */
#define MOVES {.overread_bytes = XNN_EXTRA_BYTES}
#define COMPUTES {.overread_bytes = XNN_EXTRA_BYTES, .flush_to_zero = true, .nan_unspecified = true, \
                  .ulps = 4}
/* clang-format on */

#define WINDOW "stride padding pad_begin pad_end output_min output_max "
#define PIXELS "input=0231|rows output=0231|rows "
#define CONVOLUTION WINDOW "dilation groups has_bias "
#define BINARY "a_broadcast b_broadcast a_dropped b_dropped output_min output_max"
#define ROWS "rank=2", "input=rows output=rows"

static const uint32_t depthwise = XNN_FLAG_DEPTHWISE_CONVOLUTION;

static const kerf_kernel kernels[] = {
    {"convolution2d_nhwc_f32", "conv2d", KERF_F32, KERF_F32, CONVOLUTION, PIXELS "weight=0231",
     COMPUTES, xnn_convolution},
    {"convolution2d_nhwc_f32/depthwise", "conv2d", KERF_F32, KERF_F32, CONVOLUTION "group_inputs=1",
     PIXELS "weight=2301", COMPUTES, xnn_convolution, &depthwise},
    {"deconvolution2d_nhwc_f32", "conv_transpose2d", KERF_F32, KERF_F32,
     CONVOLUTION "output_padding", PIXELS "weight=02341", COMPUTES, xnn_deconvolution},
    {"max_pooling2d_nhwc_f32", "max_pool2d", KERF_F32, KERF_F32, WINDOW "dilation channels=1..",
     PIXELS, COMPUTES, xnn_max_pooling},
    {"average_pooling2d_nhwc_f32", "avg_pool2d", KERF_F32, KERF_F32, WINDOW "channels=1..", PIXELS,
     COMPUTES, xnn_average_pooling},
    {"constant_pad_nd_x8", "pad", KERF_U8, KERF_U8, NULL, NULL, MOVES, xnn_constant_pad},
    {"constant_pad_nd_x16", "pad", KERF_F16, KERF_F16, NULL, NULL, MOVES, xnn_constant_pad},
    {"constant_pad_nd_x32", "pad", KERF_F32, KERF_F32, NULL, NULL, MOVES, xnn_constant_pad},
    {"softmax_nc_f32", "softmax", KERF_F32, KERF_F32, ROWS, COMPUTES, xnn_softmax},
    {"add_nd_f32", "add", KERF_F32, KERF_F32, BINARY, NULL, COMPUTES, xnn_add},
    {"multiply_nd_f32", "mul", KERF_F32, KERF_F32, BINARY, NULL, COMPUTES, xnn_multiply},
    {"convert_nc_f32_f16", "cast", KERF_F32, KERF_F16, ROWS, MOVES, xnn_convert},
    {"convert_nc_f16_f32", "cast", KERF_F16, KERF_F32, ROWS, MOVES, xnn_convert},
};

struct xnn_api xnn;

kerf_status xnn_finish(xnn_operator_t op, enum xnn_status status)
{
    if (status == xnn_status_success)
        status = xnn.run_operator(op, NULL);
    if (op)
        xnn.delete_operator(op);
    if (status == xnn_status_success)
        return KERF_OK;
    return status == xnn_status_invalid_parameter ? KERF_INVALID : KERF_UNSUPPORTED;
}

static void *allocate_aligned(void *context, size_t alignment, size_t size)
{
    (void)context;
    return kerf_allocate(size, alignment);
}

static void *allocate(void *context, size_t size)
{
    return allocate_aligned(context, _Alignof(max_align_t), size);
}

static void *reallocate(void *context, void *block, size_t size)
{
    (void)context;
    return kerf_reallocate(block, size);
}

static void deallocate(void *context, void *block)
{
    (void)context;
    kerf_free(block);
}

/* XNNPACK has no switch for this. It takes the widest set that cpuinfo reports. */
static const char *chosen_isa(void *handle)
{
    const struct cpuinfo_x86_isa *has = dlsym(handle, "cpuinfo_isa");
    if (!has)
        return NULL;
    return has->avx512f ? "avx512" : has->avx2 ? "avx2" : has->avx ? "avx" : "sse";
}

/* XNNPACK has no version number of its own. */
static const char *version_of(void *handle)
{
    static char version[256];
    Dl_info info;
    if (!dladdr(dlsym(handle, "xnn_initialize"), &info))
        return NULL;
    if (strncmp(info.dli_fname, "/lib/", 5) != 0 && strncmp(info.dli_fname, "/usr/lib/", 9) != 0)
        return info.dli_fname;
    FILE *query = popen("dpkg-query -W -f 'XNNPACK ${Version}' libxnnpack0", "r");
    const bool known = query && fgets(version, sizeof version, query);
    if (query)
        pclose(query);
    return known ? version : info.dli_fname;
}

static bool find_functions(void *handle, kerf_library *library)
{
#define XNN_ENTRY(name) {"xnn_" #name, &xnn.name},
    const struct {
        const char *name;
        void *member;
    } entries[] = {XNN_FUNCTIONS(XNN_ENTRY)};
    for (size_t i = 0; i < KERF_COUNT_OF(entries); i++) {
        const void *function = dlsym(handle, entries[i].name);
        if (!function) {
            library->error = dlerror();
            return false;
        }
        memcpy(entries[i].member, &function, sizeof function);
    }
    return true;
}

static bool open_library(kerf_library *library)
{
    static const struct xnn_allocator guarded = {NULL,       allocate,         reallocate,
                                                 deallocate, allocate_aligned, deallocate};
    void *handle = dlopen(library->wanted_path ? library->wanted_path : "libXNNPACK.so.0",
                          RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        library->error = dlerror();
        return false;
    }
    /* Later versions keep the names and change the arguments, which would look like crashes. */
    library->error = "this XNNPACK has a later API than that of February 2022, which kerf wraps";
    if (dlsym(handle, "xnn_init_code_cache") || dlsym(handle, "xnn_create_weights_cache") ||
        !find_functions(handle, library))
        return false;
    library->error = "xnn_initialize failed";
    if (xnn.initialize(&guarded) != xnn_status_success)
        return false;
    library->version = version_of(handle);
    library->isa = chosen_isa(handle);
    return true;
}

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "xnnpack",
    .summary = "XNNPACK's operators",
    .install = "sudo apt-get install libxnnpack-dev",
    .kernels = kernels,
    .kernel_count = KERF_COUNT_OF(kernels),
    .open = open_library,
};
