#include "targets/support/python/embed.h"

static bool open_library(kerf_library *library)
{
    return python_open(library, library->wanted_path, "pytorch.executorch", "executorch");
}

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "executorch",
    .summary = "ExecuTorch's portable and optimized CPU kernels",
    .install = "python3 -m pip install executorch",
    .open = open_library,
    .on_request = true,
};
