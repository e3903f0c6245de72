/* oneDNN's primitives on the CPU, in version 3. */
#include "targets/onednn/isas.h"
#include "targets/support/script/optional.h"

static const kerf_isa isas[] = {ONEDNN3_ISAS(ONEDNN_ISA_ENTRY){0}};

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "onednn3",
    .summary = "the primitives of oneDNN 3",
    .install = "make onednn3",
    .open = script_open_adapter,
    .isas = isas,
    .isa_variable = ONEDNN_ISA_VARIABLE,
};
