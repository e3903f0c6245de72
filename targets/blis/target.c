#include "targets/support/cblas/adapter.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The sub-configurations of the x86_64 family. */
static const kerf_isa configurations[] = {
    {"skx", "avx512f avx512dq avx512bw avx512vl"},
    {"knl", "avx512f avx512pf"},
    {"haswell", "avx2 fma"},
    {"zen3", "avx2 fma"},
    {"zen2", "avx2 fma"},
    {"zen", "avx2 fma"},
    {"excavator", "avx2 fma fma4"},
    {"steamroller", "avx fma fma4"},
    {"piledriver", "avx fma fma4"},
    {"bulldozer", "avx fma4"},
    {"sandybridge", "avx"},
    {"penryn", "ssse3"},
    {"generic", ""},
    {0},
};

/* BLIS_ARCH_TYPE takes a number, which differs between versions. BLIS reads it at its first call,
 * and looking up names is not one. */
static bool select_configuration(void *handle, const char *wanted)
{
    const char *(*name_of)(int) = dlsym(handle, "bli_arch_string");
    for (int id = 0; name_of; id++) {
        const char *name = name_of(id);
        if (strcmp(name, wanted) == 0) {
            char number[16];
            snprintf(number, sizeof number, "%d", id);
            return setenv("BLIS_ARCH_TYPE", number, 1) == 0;
        }
        if (strcmp(name, "generic") == 0) /* the last in its table */
            break;
    }
    return false;
}

static bool open_library(kerf_library *library)
{
    void *handle = cblas_load(library, "libblis.so.4");
    if (handle && library->wanted_isa && !select_configuration(handle, library->wanted_isa)) {
        library->error = "this BLIS has no such configuration";
        return false;
    }
    return handle && cblas_offer(library, handle, "-lblis");
}

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "blis",
    .summary = "BLIS, through CBLAS",
    .install = "sudo apt-get install libblis-dev",
    .open = open_library,
    .isas = configurations,
    .isa_variable = "BLIS_ARCH_TYPE",
};
