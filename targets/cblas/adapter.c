#include "targets/cblas/adapter.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

/* The values that the CBLAS standard gives its enums. */
enum { ROW_MAJOR = 101, COLUMN_MAJOR = 102, NO_TRANSPOSE = 111, TRANSPOSE = 112, CONJUGATE = 113 };

typedef struct {
    void *data;
    int step; /* the leading dimension, or the increment */
} operand;

static int layout_of(const kerf_call *call)
{
    return kerf_is(call, "layout", "row_major") ? ROW_MAJOR : COLUMN_MAJOR;
}

static int transpose_of(const kerf_call *call, const char *name)
{
    if (kerf_is(call, name, "none"))
        return NO_TRANSPOSE;
    return kerf_is(call, name, "transpose") ? TRANSPOSE : CONJUGATE;
}

static int size_of(const kerf_call *call, const char *name)
{
    return (int)kerf_int(call, name);
}

static operand matrix(const kerf_call *call, const char *name)
{
    const kerf_tensor *tensor = kerf_tensor_of(call, name);
    return (operand){tensor->data, (int)tensor->strides[layout_of(call) == ROW_MAJOR ? 0 : 1]};
}

/* BLAS takes the lowest address, even where the increment is negative. */
static operand vector(const kerf_call *call, const char *name)
{
    const kerf_tensor *tensor = kerf_tensor_of(call, name);
    const int64_t lowest = kerf_min(0, kerf_max(tensor->shape[0] - 1, 0) * tensor->strides[0]);
    const int64_t size = (int64_t)kerf_format_of(tensor->dtype)->size;
    return (operand){(char *)tensor->data + lowest * size, (int)tensor->strides[0]};
}

#define REAL float
#define TYPED(name) name##_f32
#include "targets/cblas/calls.inc"
#undef REAL
#undef TYPED

#define REAL double
#define TYPED(name) name##_f64
#include "targets/cblas/calls.inc"

#define GEMM "layout trans_a trans_b alpha beta", "a=rows b=rows c=rows"
#define GEMV "layout trans alpha beta", "a=rows x=step|reversed y=step|reversed"
#define DOT NULL, "x=step|reversed|broadcast y=step|reversed|broadcast"
#define AXPY NULL, "x=step|reversed|broadcast y=step|reversed"
#define FORWARDS NULL, "x=step" /* Netlib leaves increments below 1 open in these */

static const kerf_kernel functions[] = {
    {"cblas_sgemm", "gemm", KERF_F32, KERF_F32, GEMM, .run = gemm_f32},
    {"cblas_dgemm", "gemm", KERF_F64, KERF_F64, GEMM, .run = gemm_f64},
    {"cblas_sgemv", "gemv", KERF_F32, KERF_F32, GEMV, .run = gemv_f32},
    {"cblas_dgemv", "gemv", KERF_F64, KERF_F64, GEMV, .run = gemv_f64},
    {"cblas_sdot", "dot", KERF_F32, KERF_F32, DOT, .run = dot_f32},
    {"cblas_ddot", "dot", KERF_F64, KERF_F64, DOT, .run = dot_f64},
    {"cblas_saxpy", "axpy", KERF_F32, KERF_F32, AXPY, .run = axpy_f32},
    {"cblas_daxpy", "axpy", KERF_F64, KERF_F64, AXPY, .run = axpy_f64},
    {"cblas_sscal", "scal", KERF_F32, KERF_F32, FORWARDS, .run = scal_f32},
    {"cblas_dscal", "scal", KERF_F64, KERF_F64, FORWARDS, .run = scal_f64},
    {"cblas_snrm2", "nrm2", KERF_F32, KERF_F32, FORWARDS, .run = nrm2_f32},
    {"cblas_dnrm2", "nrm2", KERF_F64, KERF_F64, FORWARDS, .run = nrm2_f64},
    {"cblas_isamax", "iamax", KERF_F32, KERF_F32, FORWARDS, .run = iamax_f32},
    {"cblas_idamax", "iamax", KERF_F64, KERF_F64, FORWARDS, .run = iamax_f64},
};

void *cblas_load(kerf_library *library, const char *default_path)
{
    /* OpenBLAS would start its threads as it loads, in a process that has yet to fork. */
    setenv("OPENBLAS_NUM_THREADS", "1", 0);
    void *handle =
        dlopen(library->wanted_path ? library->wanted_path : default_path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        library->error = dlerror();
    return handle;
}

/* dlsym also searches what the library depends on, which may be another BLAS. */
static const void *own_symbol(void *handle, const char *name)
{
    void *symbol = dlsym(handle, name);
    void *library;
    void *owner;
    Dl_info info;
    const bool found = symbol && dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0 &&
                       dladdr1(symbol, &info, &owner, RTLD_DL_LINKMAP);
    return found && owner == library ? symbol : NULL;
}

static void identify(kerf_library *library, void *handle)
{
    static char version[128];
    const char *(*openblas_config)(void) = dlsym(handle, "openblas_get_config");
    const char *(*openblas_core)(void) = dlsym(handle, "openblas_get_corename");
    const char *(*blis_version)(void) = dlsym(handle, "bli_info_get_version_str");
    const char *(*blis_name)(int) = dlsym(handle, "bli_arch_string");
    int (*blis_chosen)(void) = dlsym(handle, "bli_arch_query_id");
    void (*blis_init)(void) = dlsym(handle, "bli_init");
    char name[32];
    char number[32];
    if (openblas_config && openblas_core &&
        sscanf(openblas_config(), "%31s %31s", name, number) == 2) {
        snprintf(version, sizeof version, "%s %s", name, number);
        library->version = version;
        library->isa = openblas_core();
    } else if (blis_version && blis_name && blis_chosen && blis_init) {
        blis_init();
        snprintf(version, sizeof version, "BLIS %s", blis_version());
        library->version = version;
        library->isa = blis_name(blis_chosen());
    }
}

bool cblas_offer(kerf_library *library, void *handle)
{
    static kerf_kernel offered[KERF_COUNT_OF(functions)];
    size_t count = 0;
    for (size_t i = 0; i < KERF_COUNT_OF(functions); i++) {
        offered[count] = functions[i];
        offered[count].context = own_symbol(handle, functions[i].name);
        /* Netlib declares a matrix as A(LDA,*) and a vector as X(*): the gaps are the array's. */
        offered[count].contract.reads_gaps = true;
        count += offered[count].context != NULL;
    }
    library->kernels = offered;
    library->kernel_count = count;
    library->error = "it defines none of the CBLAS functions, such as cblas_sgemm or cblas_ddot";
    identify(library, handle);
    return count > 0;
}
