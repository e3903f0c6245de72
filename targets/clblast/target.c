/* CLBlast, under Netlib's contract as far as its own documents keep to that. */
#include "targets/support/gpu/offer.h"
#include "targets/support/gpu/routine.h"
#include "targets/support/opencl/runtime.h"

#include <clblast_c.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Any call may have to compile, and gemm takes some 15 s. */
enum { COMPILE_SECONDS = 120 };

/* clang-format off */
#define LAYOUT "(int)101 + layout, "
#define TRANSPOSE(name) "(int)111 + " name ", "
#define UPLO "(int)121 + uplo, "
#define DIAGONAL "(int)131 + unit_diagonal, "
#define SIDE "(int)141 + side, "
#define CROSS_CORRELATION "(int)151, "
#define AT(t) t ", " t ".offset"
#define VECTOR(t) AT(t) ", " t ".strides[0]"
#define MATRIX(t) AT(t) ", " t ".strides[layout]"
#define MATRICES(t) AT(t) ", " t ".strides[1], " t ".strides[0]"
#define ALPHA "(DTYPE)alpha, "
#define BETA ", (DTYPE)beta, "
#define X_Y VECTOR("x") ", " VECTOR("y")
#define WINDOW "size[0], size[1], kernel[0], kernel[1], pad_begin[0], pad_begin[1], stride[0], " \
    "stride[1], dilation[0], dilation[1], "
#define EVEN_PADS "pad_begin[0] == pad_end[0] && pad_begin[1] == pad_end[1]"

#define ALL "S D C Z H"
#define REAL "S D - - H"
#define COMPLEX "- - C Z"
#define NORM "S D Sc Dz H"

#define ONE_VECTOR "n=1..", "x=step"
#define TWO_VECTORS "n=1..", "x=step y=step"
#define DOT_ARGUMENTS "(n, " AT("result") ", " X_Y ")"
#define NORM_ARGUMENTS "(n, " AT("result") ", " VECTOR("x") ")", GPU_CLEARS_OUTPUT
#define GER_ARGUMENTS "a=rows x=step y=step", "(" LAYOUT "m, n, " ALPHA X_Y ", " MATRIX("a") ")"
#define SYMV "layout uplo n=1.. alpha beta", "a=rows x=step y=step", \
    "(" LAYOUT UPLO "n, " ALPHA MATRIX("a") ", " VECTOR("x") BETA VECTOR("y") ")"
#define SYR "layout uplo n=1.. alpha", "a=rows x=step"
#define TRMV "layout uplo trans unit_diagonal n=1..", "a=rows x=step", \
    "(" LAYOUT UPLO TRANSPOSE("trans") DIAGONAL "n, " MATRIX("a") ", " VECTOR("x") ")"
#define SYMM "layout side uplo m=1.. n=1.. alpha beta", "a=rows b=rows c=rows", \
    "(" LAYOUT SIDE UPLO "m, n, " ALPHA MATRIX("a") ", " MATRIX("b") BETA MATRIX("c") ")"
#define SYRK_TAKES "layout uplo trans n=1.. k=1.. alpha beta"

/* It takes no size of 0, and no increment below 1. */
static const gpu_routine routines[] = {
    {"CLBlasti*amax", ALL, "iamax", ONE_VECTOR, "(n, result, 2 * result.offset, " VECTOR("x") ")",
     GPU_CLEARS_OUTPUT | GPU_ANY_TIE | GPU_BY_DEFAULT},
    {"CLBlast*swap", ALL, "swap", TWO_VECTORS, "(n, " X_Y ")"},
    {"CLBlast*scal", ALL, "scal", ONE_VECTOR, "(n, " ALPHA VECTOR("x") ")"},
    {"CLBlast*copy", ALL, "copy", TWO_VECTORS, "(n, " X_Y ")"},
    {"CLBlast*axpy", ALL, "axpy", TWO_VECTORS, "(n, " ALPHA X_Y ")", GPU_BY_DEFAULT},
    {"CLBlast*dot", REAL, "dot", TWO_VECTORS, DOT_ARGUMENTS, GPU_BY_DEFAULT},
    {"CLBlast*dotu", COMPLEX, "dot", TWO_VECTORS, DOT_ARGUMENTS},
    {"CLBlast*dotc", COMPLEX, "dot", "n=1.. conjugate=true", "x=step y=step", DOT_ARGUMENTS},
    {"CLBlast*nrm2", NORM, "nrm2", ONE_VECTOR, NORM_ARGUMENTS},
    {"CLBlast*asum", NORM, "asum", ONE_VECTOR, NORM_ARGUMENTS},
    {"CLBlast*sum", REAL, "sum", "rank=1 shape=1..", "input=step",
     "(shape[0], " AT("output") ", " VECTOR("input") ")"},
    {"CLBlast*had", REAL, "mul", "rank=1 shape=1..", "a=step b=step",
     "(shape[0], (DTYPE)1, " VECTOR("a") ", " VECTOR("b") ", (DTYPE)0, " VECTOR("output") ")",
     GPU_CLEARS_OUTPUT},

    {"CLBlast*gemv", ALL, "gemv", "layout trans m=1.. n=1.. alpha beta", "a=rows x=step y=step",
     "(" LAYOUT TRANSPOSE("trans") "m, n, " ALPHA MATRIX("a") ", " VECTOR("x") BETA VECTOR("y") ")"},
    {"CLBlast*symv", REAL, "symv", SYMV},
    {"CLBlast*hemv", COMPLEX, "hemv", SYMV},
    {"CLBlast*trmv", ALL, "trmv", TRMV},
    {"CLBlast*trsv", "S D C Z", "trsv", "bounded_growth " TRMV},
    {"CLBlast*ger", REAL, "ger", "layout m=1.. n=1.. alpha", GER_ARGUMENTS},
    {"CLBlast*geru", COMPLEX, "ger", "layout m=1.. n=1.. alpha", GER_ARGUMENTS},
    {"CLBlast*gerc", COMPLEX, "ger", "layout m=1.. n=1.. alpha conjugate=true", GER_ARGUMENTS},
    {"CLBlast*syr", REAL, "syr", SYR, "(" LAYOUT UPLO "n, " ALPHA VECTOR("x") ", " MATRIX("a") ")"},
    {"CLBlast*her", COMPLEX, "her", SYR, "(" LAYOUT UPLO "n, alpha, " VECTOR("x") ", " MATRIX("a") ")"},
    {"CLBlast*syr2", REAL, "syr2", SYR " y=step", "(" LAYOUT UPLO "n, " ALPHA X_Y ", " MATRIX("a") ")"},

    {"CLBlast*gemm", ALL, "gemm", "layout trans_a trans_b m=1.. n=1.. k=1.. alpha beta",
     "a=rows b=rows c=rows", "(" LAYOUT TRANSPOSE("trans_a") TRANSPOSE("trans_b") "m, n, k, " ALPHA
     MATRIX("a") ", " MATRIX("b") BETA MATRIX("c") ")"},
    {"CLBlast*gemmStridedBatched", ALL, "bmm", "trans_a trans_b batch=1.. m=1.. n=1.. k=1..",
     "a=rows b=rows output=rows", "((int)101, " TRANSPOSE("trans_a") TRANSPOSE("trans_b")
     "m, n, k, (DTYPE)1, " MATRICES("a") ", " MATRICES("b") ", (DTYPE)0, " MATRICES("output") ", batch)"},
    {"CLBlast*symm", ALL, "symm", SYMM},
    {"CLBlast*hemm", COMPLEX, "hemm", SYMM},
    {"CLBlast*syrk", ALL, "syrk", SYRK_TAKES, "a=rows c=rows",
     "(" LAYOUT UPLO TRANSPOSE("trans") "n, k, " ALPHA MATRIX("a") BETA MATRIX("c") ")"},
    {"CLBlast*herk", COMPLEX, "herk", SYRK_TAKES, "a=rows c=rows",
     "(" LAYOUT UPLO TRANSPOSE("2 * trans") "n, k, alpha, " MATRIX("a") ", beta, " MATRIX("c") ")"},
    {"CLBlast*syr2k", ALL, "syr2k", SYRK_TAKES, "a=rows b=rows c=rows",
     "(" LAYOUT UPLO TRANSPOSE("trans") "n, k, " ALPHA MATRIX("a") ", " MATRIX("b") BETA MATRIX("c") ")"},
    {"CLBlast*trmm", ALL, "trmm", "layout side uplo trans unit_diagonal m=1.. n=1.. alpha", "a=rows b=rows",
     "(" LAYOUT SIDE UPLO TRANSPOSE("trans") DIAGONAL "m, n, " ALPHA MATRIX("a") ", " MATRIX("b") ")"},

    {"CLBlast*im2col", ALL, "im2col", "stride dilation pad_begin pad_end size=1.. batch=1 channels=1..", NULL,
     "(" CROSS_CORRELATION "channels, " WINDOW AT("input") ", " AT("output") ")", .requires = EVEN_PADS},
    {"CLBlast*convgemm", REAL, "conv2d", "stride dilation pad_begin pad_end size=1.. batch=1..", NULL,
     "(" CROSS_CORRELATION "group_inputs, " WINDOW "group_outputs, batch, " AT("input") ", "
     AT("weight") ", " AT("output") ")", .requires = EVEN_PADS},
};
/* clang-format on */

/* Netlib leaves out what an alpha of 0 scales, except in scal. CLBlast documents the plain formula,
 * in which 0 times NaN is NaN. */
static bool scales_by_zero(const gpu_work *work)
{
    const kerf_op *op = work->kernel->op;
    int zeros = 0, parts = 0;
    for (const kerf_param *param = op->params; param->name; param++) {
        if (strncmp(param->name, "alpha", strlen("alpha")) == 0) {
            parts++;
            zeros += kerf_scalar(work->call, param->name) == 0;
        }
    }
    return parts > 0 && zeros == parts && strcmp(op->name, "scal") != 0;
}

static kerf_status call_routine(const gpu_work *work)
{
    if (scales_by_zero(work))
        return KERF_UNSUPPORTED;
    kerf_allow_seconds(work->call, COMPILE_SECONDS);
    const int status = gpu_routine_call(work, (void *[]){&opencl.queue, NULL}, 0, 2);
    char note[32];
    opencl_restore_handlers();
    snprintf(note, sizeof note, "(status %d)", status);
    switch (status) {
    case CLBlastSuccess:
    case CLBlastTempBufferAllocFailure:
    case CLBlastOpenCLOutOfHostMemory:
        return opencl_judge(work->call, status, "CLBlast");
    case CLBlastOpenCLBuildProgramFailure:
        return kerf_fault(work->call, KERF_BUILD, "does not compile", NULL);
    case CLBlastNotImplemented:
    case CLBlastOpenCLOutOfResources:
    case CLBlastInvalidBufferSize: /* of its own temporary buffer */
        return KERF_UNSUPPORTED;
    default:
        return kerf_fault(work->call, KERF_REJECTED_VALID, "refuses valid arguments", note);
    }
}

/* The library has no call that gives its version, but its file's name has it. */
static char *version_of(void *handle, const gpu_device *device)
{
    Dl_info info;
    char *path =
        dladdr(dlsym(handle, "CLBlastClearCache"), &info) ? realpath(info.dli_fname, NULL) : NULL;
    const char *number = path ? strstr(basename(path), ".so.") : NULL;
    char *version = gpu_format("CLBlast %s%son %s", number ? number + 4 : "", number ? " " : "",
                               device->version);
    free(path);
    return version;
}

static bool offer(kerf_library *target)
{
    static gpu_library library = {.computes_in_half = true,
                                  .call = call_routine,
                                  .link_flag = "-lclblast",
                                  .repro_head = "#include <clblast_c.h>\n"
                                                "#define pair32(re, im) ((cl_float2){{re, im}})\n"
                                                "#define pair64(re, im) ((cl_double2){{re, im}})\n",
                                  .repro_last = ", &queue, NULL"};
    library.handle = dlopen(target->wanted_path ? target->wanted_path : "libclblast.so.1",
                            RTLD_NOW | RTLD_LOCAL);
    if (!library.handle)
        return gpu_fail("%s", dlerror());
    const gpu_device *opened = gpu_device_open(target);
    if (!opened)
        return false;
    gpu_device device = *opened;
    device.contract.ulps = 0;
    device.contract.reads_gaps = true;
    device.contract.unscaled_norm = true;
    device.contract.narrow = true;
    device.contract.ignores_zero_sign = true; /* had adds beta * z to its product */
    if (*opencl_exact_division())
        setenv("CLBLAST_BUILD_OPTIONS", opencl_exact_division(), 0);
    target->version = version_of(library.handle, &device);
    return gpu_offer_routines(target, &device, &library, routines, KERF_COUNT_OF(routines));
}

static bool open_library(kerf_library *target)
{
    return gpu_opened(target, offer(target));
}

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "clblast",
    .summary = "CLBlast, the BLAS for OpenCL",
    .install = "sudo apt-get install libclblast-dev pocl-opencl-icd",
    .open = open_library,
    .isas = gpu_isas,
};
