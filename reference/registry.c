#include "reference/registry.h"

#include <string.h>

#define OP(name) extern const kerf_op kerf_op_##name;
#include "reference/ops.def"
#undef OP

enum {
#define OP(name) PLACE_OF_##name,
#include "reference/ops.def"
#undef OP
    BUILT_IN
};

const kerf_op *kerf_ops[BUILT_IN + KERF_MAX_OWN_OPS + 1] = {
#define OP(name) &kerf_op_##name,
#include "reference/ops.def"
#undef OP
};

const char *const kerf_flag[] = {"false", "true", NULL};

/* That of the list's end, if there is none of that name. */
static int place_of(const char *name)
{
    int place = 0;
    while (kerf_ops[place] && strcmp(kerf_ops[place]->name, name) != 0)
        place++;
    return place;
}

const kerf_op *kerf_op_named(const char *name)
{
    return kerf_ops[place_of(name)];
}

const kerf_op *const *kerf_own_ops(void)
{
    return kerf_ops + BUILT_IN;
}

bool kerf_add_op(const kerf_op *op)
{
    const int place = place_of(op->name);
    if (kerf_ops[place] || place == BUILT_IN + KERF_MAX_OWN_OPS)
        return false;
    kerf_ops[place] = op;
    return true;
}
