/* Adding a plugin's ops to kerf_ops. An op must last as long as the process. */
#ifndef KERF_REFERENCE_REGISTRY_H
#define KERF_REFERENCE_REGISTRY_H

#include "kerf/op.h"

enum { KERF_MAX_OWN_OPS = 2048 };

/* False if there is an op of that name, or no more room. */
bool kerf_add_op(const kerf_op *op);

/* Those that were added, ending with NULL. */
const kerf_op *const *kerf_own_ops(void);

#endif
