#include "targets/support/gpu/offer.h"

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "cl",
    .summary = "the OpenCL kernels of a file, as --target FILE.cl",
    .open = gpu_open_file,
    .isas = gpu_isas,
    .needs_path = true,
    .on_request = true,
};
