/* SLEEF's elementary functions. A kernel has the name of the scalar function, and the instruction
 * set says which vector form of it runs. */
#include "targets/sleef/call.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KERNELS = 160 };

/* The name that kerf shows, the CPU's flags, the bytes in a vector, and the end of the symbols.
 * `scalar` has the plain names, and a dispatcher picks the best extension for its width. */
#define EXTENSIONS(EACH)                                \
    EACH("avx512f", "avx512f", 64, "avx512f")           \
    EACH("avx512fnofma", "avx512f", 64, "avx512fnofma") \
    EACH("avx2", "avx2 fma", 32, "avx2")                \
    EACH("fma4", "avx fma4", 32, "fma4")                \
    EACH("avx", "avx", 32, "avx")                       \
    EACH("dispatch256", "avx", 32, "")                  \
    EACH("avx2128", "avx2 fma", 16, "avx2128")          \
    EACH("sse4", "sse4_1", 16, "sse4")                  \
    EACH("sse2", "sse2", 16, "sse2")                    \
    EACH("dispatch128", "sse2", 16, "")                 \
    EACH("purecfma", "avx2 fma", 0, "purecfma")         \
    EACH("purec", "", 0, "purec")                       \
    EACH("scalar", "", 0, "")

typedef struct {
    const char *name;
    size_t bytes; /* 0 for one scalar */
    const char *ending;
} extension;

#define AS_ISA(name, flags, bytes, ending) {name, flags},
#define AS_EXTENSION(name, flags, bytes, ending) {name, bytes, ending},
static const kerf_isa isas[] = {EXTENSIONS(AS_ISA){0}};
static const extension extensions[] = {EXTENSIONS(AS_EXTENSION)};

static const extension *const scalar = &extensions[KERF_COUNT_OF(extensions) - 1];

/* As Sleef_sinf_u10, Sleef_sin_u10, Sleef_sind4_u10avx2, Sleef_fabsf8_avx2 or Sleef_fabsf8. */
static void spell(const sleef_function *function, kerf_dtype dtype, const extension *chosen,
                  char *symbol, size_t capacity)
{
    const size_t lanes = chosen->bytes ? chosen->bytes / kerf_format_of(dtype)->size : 1;
    char type[24] = "";
    if (chosen != scalar)
        snprintf(type, sizeof type, "%c%zu", dtype == KERF_F32 ? 'f' : 'd', lanes);
    else if (dtype == KERF_F32)
        type[0] = 'f';
    snprintf(symbol, capacity, "Sleef_%s%s%s%s%s", function->stem, type,
             *function->accuracy || *chosen->ending ? "_" : "", function->accuracy, chosen->ending);
}

typedef struct {
    sleef_kernel context;
    char name[64];
} description;

static bool describe(void *handle, const sleef_function *function, kerf_dtype dtype,
                     const extension *chosen, description *d, kerf_kernel *kernel)
{
    sleef_kernel *context = &d->context;
    *context =
        (sleef_kernel){function, chosen->bytes ? chosen->bytes : kerf_format_of(dtype)->size};
    spell(function, dtype, chosen, context->symbol, sizeof context->symbol);
    context->address = dlsym(handle, context->symbol);
    spell(function, dtype, scalar, d->name, sizeof d->name);
    const size_t size = strlen(d->name);
    if (function->form == SLEEF_FIRST_OF_PAIR || function->form == SLEEF_SECOND_OF_PAIR ||
        function->named_by_op)
        snprintf(d->name + size, sizeof d->name - size, ".%s", function->op);
    /* The adapter, and not SLEEF, walks over the tensor: its rank and extent test nothing. */
    *kernel = (kerf_kernel){.name = d->name,
                            .op = function->op,
                            .dtype = dtype,
                            .takes = "rank=1",
                            .contract = {.ulps = function->ulps[dtype == KERF_F64],
                                         .nan_unspecified = function->drops_nan,
                                         .concurrent = true,
                                         .narrow = true},
                            .run = sleef_run,
                            .context = context,
                            .repro = sleef_repro};
    return context->address != NULL;
}

/* SLEEF tells its version only through the name of its file. */
static const char *version_of(void *symbol)
{
    static char version[64] = "SLEEF";
    Dl_info info;
    char *path = dladdr(symbol, &info) ? realpath(info.dli_fname, NULL) : NULL;
    const char *number = path ? strstr(strrchr(path, '/'), ".so.") : NULL;
    if (number)
        snprintf(version, sizeof version, "SLEEF %s", number + strlen(".so."));
    free(path);
    return version;
}

static bool open_library(kerf_library *library)
{
    static description descriptions[MOST_KERNELS];
    static kerf_kernel kernels[MOST_KERNELS];
    void *handle = dlopen(library->wanted_path ? library->wanted_path : "libsleef.so.3",
                          RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        library->error = dlerror();
        return false;
    }
    const extension *chosen = extensions;
    while (chosen != scalar &&
           !(library->wanted_isa && strcmp(library->wanted_isa, chosen->name) == 0))
        chosen++;
    size_t count = 0;
    for (const sleef_function *function = sleef_functions; function->op; function++)
        for (kerf_dtype dtype = KERF_F32; dtype >= KERF_F64; dtype--)
            count +=
                describe(handle, function, dtype, chosen, &descriptions[count], &kernels[count]);
    library->kernels = kernels;
    library->kernel_count = count;
    library->isa = chosen->name;
    library->error = chosen == scalar ? "it defines no function such as Sleef_sin_u10"
                                      : "this SLEEF was built without that extension";
    if (count > 0)
        library->version = version_of(descriptions[0].context.address);
    return count > 0;
}

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "sleef",
    .summary = "SLEEF's vector and scalar elementary functions",
    .install = "sudo apt-get install libsleef-dev",
    .open = open_library,
    .isas = isas,
};
