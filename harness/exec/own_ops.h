/* The ops that a plugin brings. */
#ifndef KERF_EXEC_OWN_OPS_H
#define KERF_EXEC_OWN_OPS_H

#include "harness/case/case.h"

/* Checks each op's description and adds a copy to kerf_ops. `ops` ends with NULL, or is NULL. */
bool kerf_add_own_ops(const kerf_op *const *ops, kerf_error *error);

#endif
