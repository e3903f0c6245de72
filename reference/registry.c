#include "kerf/op.h"

#include <string.h>

#define OP(name) extern const kerf_op kerf_op_##name;
#include "reference/ops.def"
#undef OP

const kerf_op *const kerf_ops[] = {
#define OP(name) &kerf_op_##name,
#include "reference/ops.def"
#undef OP
    NULL};

const char *const kerf_flag[] = {"false", "true", NULL};

const kerf_op *kerf_op_named(const char *name)
{
    for (const kerf_op *const *op = kerf_ops; *op; op++)
        if (strcmp((*op)->name, name) == 0)
            return *op;
    return NULL;
}
