/* An op's tensors and shapes as one line, such as "x[b, d] w[d] -> y[b, 2 * d]". What is made from
 * one lasts as long as the process. */
#ifndef KERF_CASE_OP_SIGNATURE_H
#define KERF_CASE_OP_SIGNATURE_H

#include "harness/case/case.h"

/* Gives the op its tensors and its shape rule, and a size for each name that is not among its
 * parameters yet. The op must stay where it is. */
bool kerf_op_apply_signature(kerf_op *op, kerf_error *error);

#endif
