/* A target whose adapter is built only where the library's headers are. Its target.c needs none of
 * them, and opens the library with script_open_adapter. */
#ifndef KERF_TARGETS_SCRIPT_OPTIONAL_H
#define KERF_TARGETS_SCRIPT_OPTIONAL_H

#include "kerf/target.h"

/* The adapter's `open`. */
__attribute__((weak)) bool adapter_open(kerf_library *library);

static inline bool script_open_adapter(kerf_library *library)
{
    if (adapter_open)
        return adapter_open(library);
    library->error = "its headers were not there when kerf was built";
    return false;
}

#endif
