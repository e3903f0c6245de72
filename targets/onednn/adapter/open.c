/* Loading oneDNN. Nothing here starts a thread: OpenMP does so only when a primitive runs. */
#include "targets/onednn/adapter/program.h"
#include "targets/onednn/isas.h"
#include "targets/support/script/optional.h"

#include <stdio.h>
#include <stdlib.h>

#define QUOTED(number) #number
#define SONAME(major) "libdnnl.so." QUOTED(major)
#ifdef ONEDNN_PREFIX
#define USUAL_LIBRARY ONEDNN_PREFIX "/lib/" SONAME(DNNL_VERSION_MAJOR)
#else
#define USUAL_LIBRARY SONAME(DNNL_VERSION_MAJOR)
#endif

struct dnn_machine dnn_machine;

static void prepare(kerf_repro *repro)
{
#ifdef ONEDNN_PREFIX
    kerf_repro_flag(repro, "-I%s/include", ONEDNN_PREFIX);
    kerf_repro_library(repro, USUAL_LIBRARY);
#else
    kerf_repro_library(repro, "-ldnnl");
#endif
    kerf_repro_head(repro, "#include <oneapi/dnnl/dnnl.h>");
    if (dnn_machine.openmp) {
        kerf_repro_flag(repro, "%s", script_file_of("omp_set_num_threads"));
        kerf_repro_head(repro, "void omp_set_num_threads(int count);");
    }
}

struct script_library script_library = {.invalid = NAMED_ENTRY(dnnl_invalid_arguments),
                                        .create = dnn_create,
                                        .run = dnn_run,
                                        .state_size = sizeof(dnn_program),
                                        .prepare = prepare};

static bool includes(dnnl_cpu_isa_t isa, dnnl_cpu_isa_t part)
{
    return (isa & part) == part;
}

static const char *note_isa(dnnl_cpu_isa_t isa)
{
    dnn_machine.has[DNN_ANY_ISA] = true;
    dnn_machine.has[DNN_AVX512] = includes(isa, dnnl_cpu_isa_avx512_core);
    dnn_machine.has[DNN_VNNI] =
        includes(isa, dnnl_cpu_isa_avx512_core_vnni) || includes(isa, dnnl_cpu_isa_avx2_vnni);
#define ENTRY(name, constant, flags) {name, dnnl_cpu_isa_##constant},
    static const struct {
        const char *name;
        dnnl_cpu_isa_t value;
#if DNNL_VERSION_MAJOR >= 3
    } isas[] = {ONEDNN3_ISAS(ENTRY)};
    dnn_machine.has[DNN_FP16] = includes(isa, dnnl_cpu_isa_avx512_core_fp16);
#else
    } isas[] = {ONEDNN_ISAS(ENTRY)};
#endif
    for (size_t i = 0; i < KERF_COUNT_OF(isas); i++)
        if (isas[i].value == isa)
            return isas[i].name;
    return NULL;
}

/* Version 2 has its descriptors' layout in the headers, so there the minor version counts too. */
static bool version_fits(kerf_library *library, const dnnl_version_t *version)
{
    if (version->major == DNNL_VERSION_MAJOR && (DNN_V3 || version->minor == DNNL_VERSION_MINOR))
        return true;
    const char *advice = version->major == 3 ? "use --target onednn3, which `make onednn3` builds"
                         : DNN_V3 && version->major == 2 ? "use --target onednn"
                                                         : "the two have different APIs";
    return script_refuse(library, "this is oneDNN %d.%d, and the target was built for %d.%d; %s",
                         version->major, version->minor, DNNL_VERSION_MAJOR, DNNL_VERSION_MINOR,
                         advice);
}

bool adapter_open(kerf_library *library)
{
    static char version_text[64];
    if (library->wanted_isa)
        setenv(ONEDNN_ISA_VARIABLE, library->wanted_isa, 1);
    setenv("OMP_WAIT_POLICY", "passive", 0); /* idle threads would spin on the other jobs' cores */
    if (!script_open(library, library->wanted_path ? library->wanted_path : USUAL_LIBRARY))
        return false;
    if (!SCRIPT_FUNCTION(dnnl_version))
        return script_refuse(library, "this is not oneDNN: it has no dnnl_version");
    const dnnl_version_t *version = SCRIPT_FUNCTION(dnnl_version)();
    if (!version_fits(library, version))
        return false;
    /* Cases seldom repeat, so the cache would only grow. */
    SCRIPT_FUNCTION(dnnl_set_primitive_cache_capacity)(0);
    snprintf(version_text, sizeof version_text, "oneDNN %d.%d.%d", version->major, version->minor,
             version->patch);
    library->version = version_text;
    library->identity = "onednn";
    library->isa = note_isa(SCRIPT_FUNCTION(dnnl_get_effective_cpu_isa)());
    dnn_machine.openmp =
        version->cpu_runtime == DNNL_RUNTIME_OMP && script_symbol("omp_set_num_threads");
    dnn_offer_kernels(library);
    return true;
}
