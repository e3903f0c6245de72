/* Loading XNNPACK, and choosing its instruction set. */
#include "targets/support/script/optional.h"
#include "targets/xnnpack/adapter/operator.h"

#include <cpuinfo.h>
#include <stdio.h>
#include <string.h>

/* XNNPACK has no switch for its instruction set. It takes the widest that cpuinfo reports, so kerf
 * clears the features above the one that it wants, as if this were an older CPU. Widest first. */
/* clang-format off */
#define FEATURE(isa, member) {isa, #member, offsetof(struct cpuinfo_x86_isa, member)}
static const struct {
    const char *isa, *member;
    size_t offset;
} features[] = {
    FEATURE("avx512", avx512f), FEATURE("avx2", avx2), FEATURE("fma3", fma3), FEATURE("fma3", f16c),
    FEATURE("xop", xop), FEATURE("avx", avx), FEATURE("sse4.1", sse4_1), FEATURE("ssse3", ssse3),
};
/* clang-format on */

static size_t hidden_features;

static const char *limit_isa(const char *wanted)
{
    bool *has = script_symbol("cpuinfo_isa");
    if (!has || !SCRIPT_FUNCTION(cpuinfo_initialize)())
        return NULL;
    for (; wanted && hidden_features < KERF_COUNT_OF(features); hidden_features++) {
        if (strcmp(features[hidden_features].isa, wanted) == 0)
            break;
        has[features[hidden_features].offset] = false;
    }
    for (size_t i = 0; i < KERF_COUNT_OF(features); i++)
        if (has[features[i].offset])
            return features[i].isa;
    return "sse2";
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

static void prepare(kerf_repro *repro)
{
    kerf_repro_library(repro, "-lXNNPACK");
    kerf_repro_flag(repro, "-lpthreadpool");
    kerf_repro_head(
        repro,
        "#include <xnnpack.h>\n\n"
        "static void *xnn_aligned(void *c, size_t to, size_t n) { return guarded_allocate(n, to); "
        "}\n"
        "static void *xnn_plain(void *c, size_t n) { return guarded_allocate(n, 16); }\n"
        "static void *xnn_again(void *c, void *p, size_t n) { return guarded_reallocate(p, n); }\n"
        "static void xnn_free(void *c, void *p) { guarded_free(p); }\n"
        "static const struct xnn_allocator allocator = {\n"
        "    NULL, xnn_plain, xnn_again, xnn_free, xnn_aligned, xnn_free};\n");
    if (hidden_features > 0) {
        kerf_repro_flag(repro, "-lcpuinfo");
        kerf_repro_head(repro, "#include <cpuinfo.h>");
        kerf_repro_start(repro, "cpuinfo_initialize(); /* then pass for an older CPU */");
    }
    for (size_t i = 0; i < hidden_features; i++)
        kerf_repro_start(repro, "cpuinfo_isa.%s = false;", features[i].member);
    kerf_repro_start(repro, "if (xnn_initialize(&allocator))\n    return CANNOT_RUN;");
}

struct script_library script_library = {.invalid = NAMED_ENTRY(xnn_status_invalid_parameter),
                                        .create = xnn_create,
                                        .run = xnn_run,
                                        .state_size = sizeof(xnn_instance),
                                        .prepare = prepare};

/* XNNPACK has no version number of its own. */
static const char *version(void)
{
    static char text[256];
    const char *file = script_file_of("xnn_initialize");
    if (strncmp(file, "/lib/", 5) != 0 && strncmp(file, "/usr/lib/", 9) != 0)
        return file;
    FILE *query = popen("dpkg-query -W -f 'XNNPACK ${Version}' libxnnpack0", "r");
    const bool known = query && fgets(text, sizeof text, query);
    if (query)
        pclose(query);
    return known ? text : file;
}

/* Leaves out what this build lacks, and f16 arithmetic, which needs AVX2, on an older set. */
static void offer_kernels(kerf_library *library)
{
    static kerf_kernel offered[XNN_MAX_KERNELS];
    const bool has_f16 = !library->isa || strncmp(library->isa, "avx2", 4) == 0 ||
                         strcmp(library->isa, "avx512") == 0;
    library->kernels = offered;
    for (const kerf_kernel *kernel = xnn_kernels; kernel->name; kernel++)
        if (script_symbol(xnn_function_of(kernel->context, "create").name) &&
            (has_f16 || kernel->contract.accumulator != KERF_F16))
            offered[library->kernel_count++] = *kernel;
}

bool adapter_open(kerf_library *library)
{
    static const struct xnn_allocator guarded = {NULL,       allocate,         reallocate,
                                                 deallocate, allocate_aligned, deallocate};
    if (!script_open(library, library->wanted_path ? library->wanted_path : "libXNNPACK.so.0"))
        return false;
    if (!SCRIPT_FUNCTION(xnn_initialize))
        return script_refuse(library, "this is not XNNPACK: it has no xnn_initialize");
    /* Later versions keep the names and change the arguments, which would look like crashes. */
    if (script_symbol("xnn_init_code_cache") || script_symbol("xnn_create_weights_cache"))
        return script_refuse(
            library, "this XNNPACK has a later API than that of February 2022, which kerf wraps");
    library->isa = limit_isa(library->wanted_isa);
    if (SCRIPT_FUNCTION(xnn_initialize)(&guarded) != xnn_status_success)
        return script_refuse(library, "xnn_initialize failed");
    library->version = version();
    offer_kernels(library);
    return true;
}
