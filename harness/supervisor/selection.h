/* Which kernels a command works on, by --op, --dtype and --kernel. */
#ifndef KERF_SUPERVISOR_SELECTION_H
#define KERF_SUPERVISOR_SELECTION_H

#include "harness/supervisor/catalog.h"

/* Each is NULL, or a comma-separated list: of globs for ops and kernels, of names for dtypes. */
typedef struct {
    const char *ops, *dtypes, *kernels;
    bool one_argument; /* only kernels whose every input can be tried */
} kerf_selection;

/* Fails on a pattern that names no op or dtype of kerf's, or no kernel in the catalog. */
bool kerf_selection_check(const kerf_selection *selection, const kerf_catalog *catalog,
                          kerf_error *error);

bool kerf_selects(const kerf_selection *selection, const kerf_kernel_info *kernel);

#endif
