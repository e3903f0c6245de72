/* What element-wise ops share. An op is a rule from its operands' values to a bounded result.
 * docs/ops/elementwise.md derives the bounds. All types are plain values. */
#ifndef KERF_REFERENCE_ELEMENTWISE_H
#define KERF_REFERENCE_ELEMENTWISE_H

#include "reference/families/common.h"
#include "reference/slice.h"
#include "reference/vectors.h"

#define KERF_NUMERIC_DTYPES (KERF_FLOATS | KERF_INTEGERS)
#define KERF_BITWISE_DTYPES (KERF_INTEGERS | KERF_DTYPE_BIT(KERF_BOOL))
#define KERF_ORDERED_DTYPES (KERF_FLOATS | KERF_BITWISE_DTYPES)

/* An elementary function costs about as much as this many products. */
enum { KERF_FUNCTION_COST = 16 };

typedef long double kerf_scalar_function(long double x);
typedef kerf_real kerf_unary_rule(const kerf_reference *reference, long double x);

/* What a kernel may hold in place of the operand `x`, once it is flushed or narrowed. */
long double kerf_loaded(const kerf_reference *reference, long double x);

/* A result that admits both. It keeps the value of `usual`, unless only `other` is finite. */
kerf_real kerf_either(kerf_real usual, kerf_real other);

/* A value that took `roundings` roundings to compute, and no cancellation. */
kerf_real kerf_rounded(const kerf_arithmetic *arithmetic, long double value, int roundings);

/* A monotonic function of an argument that the kernel holds within its error. kerf_image adds no
 * error of the function's own, and kerf_through adds the contract's ULPs. Neither passes on an
 * alternative about overflow, which many functions absorb. */
kerf_real kerf_image(kerf_scalar_function *function, kerf_real x);
kerf_real kerf_through(const kerf_arithmetic *arithmetic, kerf_scalar_function *function,
                       kerf_real x);

/* The rule's result for the input at `index`, as it is and as it may be loaded. */
kerf_real kerf_unary_real(const kerf_reference *reference, const int64_t *index,
                          kerf_unary_rule *rule);

static inline long double kerf_unary_operand(const kerf_reference *reference, const int64_t *index)
{
    return kerf_exact_at(reference, 0, kerf_position(reference, 0, index));
}

static inline int64_t kerf_unary_integer(const kerf_reference *reference, const int64_t *index)
{
    return (int64_t)kerf_unary_operand(reference, index);
}

/* A scaling that does not round. */
static inline kerf_real kerf_times_power_of_two(kerf_real x, long double power)
{
    return (kerf_real){power * x.value, power * x.error, x.alternatives};
}

/* Ranges of a scalar parameter: any finite number, one that is not negative, and 2^-8 to 2^8. */
kerf_range kerf_finite_scalars(const kerf_args *args, int axis);
kerf_range kerf_unsigned_scalars(const kerf_args *args, int axis);
kerf_range kerf_moderate_scalars(const kerf_args *args, int axis);

/* As kerf_same_shape, at the cost of an elementary function. */
int64_t kerf_function_shape(const kerf_args *args, kerf_shape *shapes);

/* Defines kerf_op_NAME from a rule. The other arguments are further fields of the op. */
#define KERF_UNARY_OP(op, rule, ...)                                                  \
    static kerf_real op##_real(const kerf_reference *reference, const int64_t *index) \
    {                                                                                 \
        return kerf_unary_real(reference, index, rule);                               \
    }                                                                                 \
    const kerf_op kerf_op_##op = {.name = #op,                                        \
                                  .tensors = kerf_unary_tensors,                      \
                                  .elementwise = true,                                \
                                  .real = op##_real,                                  \
                                  __VA_ARGS__}

/* Defines NAME_slice from an expression of the operand x, a double. `bounds` is a statement that
 * sets the rest of the slice. */
#define KERF_UNARY_SLICE(op, expression, bounds)                                                  \
    KERF_WIDEST static void op##_values(const double *restrict operands, double *restrict values, \
                                        int64_t count)                                            \
    {                                                                                             \
        _Pragma("clang loop interleave(disable)") for (int64_t i = 0; i < count; i++)             \
        {                                                                                         \
            const double x = operands[i];                                                         \
            values[i] = (expression);                                                             \
        }                                                                                         \
    }                                                                                             \
    static bool op##_slice(const kerf_reference *reference, const kerf_slice *slice)              \
    {                                                                                             \
        if (!kerf_double_is_enough(reference))                                                    \
            return false;                                                                         \
        op##_values(reference->values[0] + slice->first, slice->value, slice->count);             \
        bounds;                                                                                   \
        return true;                                                                              \
    }

/* Defines an op that is one function, good to the contract's ULPs. `expression` is its value at x,
 * for a double and for a long double, as with <tgmath.h>. */
#define KERF_FUNCTION_OP(op, expression, ...)                                            \
    static kerf_real op##_rule(const kerf_reference *reference, long double x)           \
    {                                                                                    \
        return kerf_function(&reference->arithmetic, expression);                        \
    }                                                                                    \
    KERF_UNARY_SLICE(op, expression, kerf_slice_function(&reference->arithmetic, slice)) \
    KERF_UNARY_OP(op, op##_rule, .slice = op##_slice, __VA_ARGS__)

/* The fields of a floating op without parameters. */
#define KERF_FUNCTION_FIELDS \
    .dtypes = KERF_FLOATS, .params = kerf_unary_params, .shape = kerf_function_shape

#endif
