#include "harness/supervisor/selection.h"

#include "base/globs.h"
#include "base/suggest.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

bool kerf_selects(const kerf_selection *selection, const kerf_kernel_info *kernel)
{
    return (!selection->one_argument || kernel->inputs > 0) &&
           kerf_matches_any(selection->ops, kernel->op) &&
           kerf_matches_any(selection->kernels, kernel->name) &&
           (kerf_matches_any(selection->dtypes, kerf_format_of(kernel->dtype)->name) ||
            kerf_matches_any(selection->dtypes, kerf_format_of(kernel->out_dtype)->name));
}

static bool check_op(const char *pattern, const kerf_catalog *catalog, kerf_error *error)
{
    (void)catalog;
    const kerf_op *named;
    for (const kerf_op *const *op = kerf_ops; *op; op++)
        if (fnmatch(pattern, (*op)->name, 0) == 0)
            return true;
    return kerf_find_op(pattern, &named, error);
}

static bool check_dtype(const char *name, const kerf_catalog *catalog, kerf_error *error)
{
    (void)catalog;
    kerf_dtype dtype;
    return kerf_find_dtype(name, &dtype, error);
}

static bool check_kernel(const char *pattern, const kerf_catalog *catalog, kerf_error *error)
{
    kerf_suggestion suggestion = {.typed = pattern};
    for (const kerf_entry *entry = catalog->entries; entry < catalog->entries + catalog->count;
         entry++) {
        for (size_t i = 0; i < entry->info.kernel_count; i++) {
            if (fnmatch(pattern, entry->info.kernels[i].name, 0) == 0)
                return true;
            kerf_suggest(&suggestion, entry->info.kernels[i].name);
        }
    }
    return kerf_fail_unknown(error, "kernel", &suggestion);
}

static bool check_each(const char *list,
                       bool (*check)(const char *, const kerf_catalog *, kerf_error *),
                       const kerf_catalog *catalog, kerf_error *error)
{
    char *copy = list ? kerf_strdup(list) : NULL;
    char *rest = copy;
    bool good = true;
    for (const char *item; good && (item = strsep(&rest, ","));)
        good = check(item, catalog, error);
    free(copy);
    return good;
}

bool kerf_selection_check(const kerf_selection *selection, const kerf_catalog *catalog,
                          kerf_error *error)
{
    return check_each(selection->ops, check_op, catalog, error) &&
           check_each(selection->dtypes, check_dtype, catalog, error) &&
           check_each(selection->kernels, check_kernel, catalog, error);
}
