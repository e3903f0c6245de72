/* Rules of any number of floating operands, and products whose factors may meet in any order.
 * All types are plain values. */
#ifndef KERF_REFERENCE_OPERANDS_H
#define KERF_REFERENCE_OPERANDS_H

#include "reference/families/binary.h"

enum { KERF_MOST_OPERANDS = 5 };

typedef kerf_real kerf_operands_rule(const kerf_reference *reference, const long double *x);

/* The rule's result for `count` operands, as they are and as each may be loaded. */
kerf_real kerf_however_loaded(const kerf_reference *reference, kerf_operands_rule *rule,
                              const long double *x, int count);

/* Likewise for the inputs at the output's `index`. They may be broadcast. */
kerf_real kerf_operands_real(const kerf_reference *reference, const int64_t *index,
                             kerf_operands_rule *rule);

/* Defines kerf_op_NAME from a rule. The other arguments are further fields of the op. */
#define KERF_OPERANDS_OP(op, rule, ...)                                               \
    static kerf_real op##_real(const kerf_reference *reference, const int64_t *index) \
    {                                                                                 \
        return kerf_operands_real(reference, index, rule);                            \
    }                                                                                 \
    const kerf_op kerf_op_##op = {.name = #op, .elementwise = true, .real = op##_real, __VA_ARGS__}

/* It allows for what any partial product may lose by underflow or overflow. */
kerf_real kerf_product_of(const kerf_arithmetic *arithmetic, const kerf_real *factors,
                          size_t count);

#define KERF_PRODUCT_OF(arithmetic, ...)                          \
    kerf_product_of(arithmetic, (const kerf_real[]){__VA_ARGS__}, \
                    sizeof((const kerf_real[]){__VA_ARGS__}) / sizeof(kerf_real))

static inline kerf_real kerf_inverse_of(const kerf_arithmetic *arithmetic, kerf_real x)
{
    return kerf_div(arithmetic, kerf_exact(1), x);
}

static inline kerf_real kerf_difference_of(const kerf_arithmetic *arithmetic, long double a,
                                           long double b)
{
    return kerf_add(arithmetic, kerf_exact(a), kerf_exact(-b));
}

#endif
