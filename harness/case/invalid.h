/* Invalid cases: what a kernel is shown when one constraint is broken. */
#ifndef KERF_CASE_INVALID_H
#define KERF_CASE_INVALID_H

#include "harness/case/domain.h"

/* The arguments of an invalid call. */
typedef struct {
    kerf_value params[KERF_MAX_PARAMS];
    kerf_geometry memory;                  /* what really lies behind the tensors */
    kerf_tensor tensors[KERF_MAX_TENSORS]; /* as they are shown, without data */
    kerf_value value;                      /* the broken parameter, size or index */
} kerf_invalid_call;

/* False unless the argument certainly makes the call invalid. The rest of the case must be valid.
 */
bool kerf_invalid_apply(const kerf_case *it, kerf_invalid_call *broken);

/* Sets the excess so that the broken value is `value`. False if that is valid. */
bool kerf_invalid_aim(kerf_case *it, kerf_value value);

/* False if the kernel does not promise to refuse the case. `geometry` is that of the valid case. */
bool kerf_invalid_repair(const kerf_domain *domain, kerf_case *it, const kerf_geometry *geometry);

/* The name of the parameter or tensor. */
const char *kerf_invalid_subject(const kerf_case *it);

#endif
