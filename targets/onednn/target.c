/* oneDNN's primitives on the CPU, as the system has them. */
#include "targets/onednn/isas.h"
#include "targets/support/script/optional.h"

static const kerf_isa isas[] = {ONEDNN_ISAS(ONEDNN_ISA_ENTRY){0}};

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "onednn",
    .summary = "oneDNN's primitives",
    .install = "sudo apt-get install libdnnl-dev && make",
    .open = script_open_adapter,
    .isas = isas,
    .isa_variable = ONEDNN_ISA_VARIABLE,
};
