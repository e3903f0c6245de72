/* ggml's CPU back end. */
#include "targets/ggml/variants.h"
#include "targets/support/script/optional.h"

#define ENTRY(name, cpu_flags, features) {name, cpu_flags},
static const kerf_isa isas[] = {GGML_VARIANTS(ENTRY){0}};

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "ggml",
    .summary = "ggml's CPU back end",
    .install = "make ggml",
    .open = script_open_adapter,
    .isas = isas,
};
