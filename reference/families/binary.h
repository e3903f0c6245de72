/* What the element-wise ops of several tensors share: broadcasting, and a fused clamp. */
#ifndef KERF_REFERENCE_BINARY_H
#define KERF_REFERENCE_BINARY_H

#include "reference/families/elementwise.h"

enum { KERF_BINARY_A, KERF_BINARY_B };

/* An operand has size 1 on the axes that it broadcasts, and lacks its `dropped` leading axes. */
/* clang-format off */
#define KERF_BROADCAST_PARAM(operand) {.name = #operand "_broadcast", .kind = KERF_CHOICE, \
    .axes = KERF_EACH_AXIS, .optional = true, .choices = kerf_flag}
#define KERF_DROPPED_PARAM(operand) {.name = #operand "_dropped", .kind = KERF_COUNT, \
    .optional = true, .range = kerf_dropped_range}
#define KERF_TWO_OPERAND_PARAMS(a, b) KERF_RANK_PARAM(0), KERF_SHAPE_PARAM, \
    KERF_BROADCAST_PARAM(a), KERF_BROADCAST_PARAM(b), KERF_DROPPED_PARAM(a), KERF_DROPPED_PARAM(b)
#define KERF_THREE_OPERAND_PARAMS(a, b, c) KERF_RANK_PARAM(0), KERF_SHAPE_PARAM, \
    KERF_BROADCAST_PARAM(a), KERF_BROADCAST_PARAM(b), KERF_BROADCAST_PARAM(c), \
    KERF_DROPPED_PARAM(a), KERF_DROPPED_PARAM(b), KERF_DROPPED_PARAM(c)
/* clang-format on */

kerf_range kerf_dropped_range(const kerf_args *args, int axis);

/* The parameters for operands `a` and `b`, with the fused clamp and without it. */
extern const kerf_param kerf_binary_params[];
extern const kerf_param kerf_broadcast_params[];
extern const kerf_operand kerf_binary_tensors[];

/* For any number of inputs and one output after them. The parameters start with the rank, the
 * shape, each input's KERF_BROADCAST_PARAM, and each input's KERF_DROPPED_PARAM. */
int64_t kerf_binary_shape(const kerf_args *args, kerf_shape *shapes);

/* The element of an operand that the output's `index` reads. `part` is 1 for an imaginary part. */
int64_t kerf_broadcast_position(const kerf_reference *reference, int tensor, const int64_t *index);
uint64_t kerf_broadcast_integer(const kerf_reference *reference, int tensor, const int64_t *index);
double kerf_broadcast_at(const kerf_reference *reference, int tensor, const int64_t *index,
                         int part);

kerf_real kerf_binary_clamped(const kerf_reference *reference, kerf_real x);

typedef kerf_real kerf_binary_rule(const kerf_arithmetic *arithmetic, long double a, long double b);
typedef kerf_integer kerf_integer_rule(kerf_dtype dtype, int64_t a, int64_t b);

/* The rule's result for the operands at `index`, as they are and as each may be loaded. */
kerf_real kerf_binary_real(const kerf_reference *reference, const int64_t *index,
                           kerf_binary_rule *rule);
kerf_integer kerf_binary_integer(const kerf_reference *reference, const int64_t *index,
                                 kerf_integer_rule *rule);

/* Define NAME_real and NAME_integer, the forms of a reference that apply a rule. */
#define KERF_BINARY_REAL(op, rule)                                                    \
    static kerf_real op##_real(const kerf_reference *reference, const int64_t *index) \
    {                                                                                 \
        return kerf_binary_real(reference, index, rule);                              \
    }
#define KERF_BINARY_INTEGER(op, rule)                                                       \
    static kerf_integer op##_integer(const kerf_reference *reference, const int64_t *index) \
    {                                                                                       \
        return kerf_binary_integer(reference, index, rule);                                 \
    }

/* The operand of each element of a whole output. It is put in `room` if it is broadcast. */
const double *kerf_broadcast_all(const kerf_reference *reference, int tensor, double *room);

/* Sets the rest of a slice whose values are correctly rounded results, and clamps it. */
void kerf_binary_slice_clamped(const kerf_reference *reference, const kerf_slice *slice);

/* Defines NAME_slice for an op that is one operation of IEEE 754, and then the fused clamp. To
 * round its result in double first does not change how it rounds to a narrower dtype. */
#define KERF_ARITHMETIC_SLICE(op, operation)                                          \
    static bool op##_slice(const kerf_reference *reference, const kerf_slice *slice)  \
    {                                                                                 \
        if (!kerf_slice_is_whole(reference, slice))                                   \
            return false;                                                             \
        const double *a = kerf_broadcast_all(reference, KERF_BINARY_A, slice->value); \
        const double *b = kerf_broadcast_all(reference, KERF_BINARY_B, slice->bound); \
        for (int64_t i = 0, count = slice->count; i < count; i++)                     \
            slice->value[i] = a[i] operation b[i];                                    \
        kerf_binary_slice_clamped(reference, slice);                                  \
        return true;                                                                  \
    }

/* The fields of an op on `a` and `b` without a fused clamp. */
#define KERF_BROADCAST_FIELDS                                                                    \
    .params = kerf_broadcast_params, .tensors = kerf_binary_tensors, .shape = kerf_binary_shape, \
    .elementwise = true

/* Defines kerf_op_NAME from the kerf_binary_rule NAME_rule and further fields. */
#define KERF_BINARY_OP(op, text, checked_by, ...)              \
    KERF_BINARY_REAL(op, op##_rule)                            \
    const kerf_op kerf_op_##op = {.name = #op,                 \
                                  .formula = "output = " text, \
                                  .authority = (checked_by),   \
                                  .real = op##_real,           \
                                  KERF_BROADCAST_FIELDS,       \
                                  __VA_ARGS__}

#endif
