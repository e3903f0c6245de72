/* The kernels of any library with the CBLAS functions, under Netlib's contract. A process loads one
 * such library, and keeps it. */
#ifndef KERF_TARGETS_CBLAS_ADAPTER_H
#define KERF_TARGETS_CBLAS_ADAPTER_H

#include "kerf/target.h"

/* Loads the user's build, or else `default_path`. Returns its handle, or NULL with library->error.
 */
void *cblas_load(kerf_library *library, const char *default_path);

/* Offers the functions that the library itself defines, and asks OpenBLAS or BLIS for its version
 * and for the instruction set that it has chosen. A repro links the installed library by
 * `link_flag`. */
bool cblas_offer(kerf_library *library, void *handle, const char *link_flag);

#endif
