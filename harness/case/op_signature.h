/* An op's tensors and shapes as one line, such as "x[b, d] w[d] -> y[b, 2 * d]". What is made from
 * one lasts as long as the process.
 *
 * That of a check whose adapter judges it has no outputs but the inputs that it changes. It also
 * states the ranges of parameters and values, and after each ';' a part of the work of one case:
 *     n=1..64 d=16|32 eps=1e-6..0.1 x[n,d]=-1..1 at:i64[d]=0..n-1 y[n]=..|nan -> y[n]; n*n */
#ifndef KERF_CASE_OP_SIGNATURE_H
#define KERF_CASE_OP_SIGNATURE_H

#include "harness/case/case.h"

/* Gives the op its tensors and its shape rule, and a size for each name that is not among its
 * parameters yet. The op must stay where it is. */
bool kerf_op_apply_signature(kerf_op *op, kerf_error *error);

#endif
