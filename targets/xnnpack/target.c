/* XNNPACK's operators, with the API of February 2022 that Debian 12 ships. */
#include "targets/support/script/optional.h"

/* The sets by which XNNPACK chooses its kernels. */
static const kerf_isa isas[] = {
    {"avx512", "avx512f avx512bw avx512dq avx512vl"},
    {"avx2", "avx2 fma f16c"},
    {"fma3", "avx fma f16c"},
    {"avx", "avx"},
    {"sse4.1", "sse4_1"},
    {"ssse3", "ssse3"},
    {"sse2", "sse2"},
    {0},
};

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "xnnpack",
    .summary = "XNNPACK's operators",
    .install = "sudo apt-get install libxnnpack-dev && make",
    .open = script_open_adapter,
    .isas = isas,
};
