#include "targets/support/gpu/offer.h"

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "opencl",
    .summary = "kerf's own GPU kernels, in OpenCL",
    .install = "sudo apt-get install pocl-opencl-icd",
    .open = gpu_open_own_kernels,
    .isas = gpu_isas,
};
