#include "targets/support/python/embed.h"

static bool open_library(kerf_library *library)
{
    return python_open(library, NULL, library->wanted_reference ? "kernelbench" : "user", NULL);
}

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "py",
    .summary = "your own Python functions, as --target FILE.py",
    .open = open_library,
    .needs_path = true,
    .on_request = true,
};
