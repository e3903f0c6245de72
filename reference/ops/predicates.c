/* The ops whose output is bool. It is open where flushing or narrowing an operand changes it. */
#include "reference/families/binary.h"

static const kerf_operand one_operand[] = {
    {.name = "input"}, {.name = "output", .role = KERF_OUTPUT, .dtype = KERF_BOOL}, {0}};

static const kerf_operand two_operands[] = {
    {.name = "a"}, {.name = "b"}, {.name = "output", .role = KERF_OUTPUT, .dtype = KERF_BOOL}, {0}};

static kerf_integer classify(const kerf_reference *reference, const int64_t *index,
                             bool (*holds)(long double))
{
    const long double x = kerf_unary_operand(reference, index);
    return (kerf_integer){holds(x), holds(x) != holds(kerf_loaded(reference, x))};
}

static kerf_integer relate(const kerf_reference *reference, const int64_t *index,
                           kerf_binary_rule *holds)
{
    const kerf_real truth = kerf_binary_real(reference, index, holds);
    return (kerf_integer){truth.value != 0, truth.error != 0};
}

#define PROPERTY(op, test, text, types, checked_by)                                         \
    static bool op##_holds(long double x)                                                   \
    {                                                                                       \
        return test;                                                                        \
    }                                                                                       \
    static kerf_integer op##_integer(const kerf_reference *reference, const int64_t *index) \
    {                                                                                       \
        return classify(reference, index, op##_holds);                                      \
    }                                                                                       \
    const kerf_op kerf_op_##op = {.name = #op,                                              \
                                  .formula = "output = " text,                              \
                                  .authority = (checked_by),                                \
                                  .dtypes = (types),                                        \
                                  .params = kerf_unary_params,                              \
                                  .tensors = one_operand,                                   \
                                  .shape = kerf_same_shape,                                 \
                                  .elementwise = true,                                      \
                                  .integer = op##_integer}

#define RELATION(op, test, checked_by)                                                           \
    static kerf_real op##_holds(const kerf_arithmetic *arithmetic, long double a, long double b) \
    {                                                                                            \
        (void)arithmetic;                                                                        \
        return kerf_exact(test);                                                                 \
    }                                                                                            \
    static kerf_integer op##_integer(const kerf_reference *reference, const int64_t *index)      \
    {                                                                                            \
        return relate(reference, index, op##_holds);                                             \
    }                                                                                            \
    const kerf_op kerf_op_##op = {.name = #op,                                                   \
                                  .formula = "output = (" #test ")",                             \
                                  .authority = (checked_by),                                     \
                                  .dtypes = KERF_ORDERED_DTYPES,                                 \
                                  .params = kerf_broadcast_params,                               \
                                  .tensors = two_operands,                                       \
                                  .shape = kerf_binary_shape,                                    \
                                  .elementwise = true,                                           \
                                  .integer = op##_integer}

PROPERTY(isnan, isnan(x), "input is NaN", KERF_FLOATS, "ONNX, PyTorch");
PROPERTY(isinf, isinf(x), "input is an infinity", KERF_FLOATS, "ONNX, PyTorch");
PROPERTY(isposinf, x == INFINITY, "input is +infinity", KERF_FLOATS, "PyTorch");
PROPERTY(isneginf, x == -INFINITY, "input is -infinity", KERF_FLOATS, "PyTorch");
PROPERTY(isfinite, isfinite(x), "input is finite", KERF_FLOATS, "MPFR, PyTorch");
PROPERTY(signbit, signbit(x), "input has its sign bit set", KERF_NUMERIC_DTYPES, "PyTorch");
PROPERTY(logical_not, x == 0, "(input == 0)", KERF_ORDERED_DTYPES, "ONNX, PyTorch");

RELATION(eq, a == b, "ONNX, PyTorch");
RELATION(ne, a != b, "PyTorch");
RELATION(lt, a < b, "ONNX, PyTorch");
RELATION(le, a <= b, "ONNX, PyTorch");
RELATION(gt, a > b, "ONNX, PyTorch");
RELATION(ge, a >= b, "ONNX, PyTorch");
RELATION(logical_and, a != 0 && b != 0, "ONNX, PyTorch");
RELATION(logical_or, a != 0 || b != 0, "ONNX, PyTorch");
RELATION(logical_xor, (a != 0) != (b != 0), "ONNX, PyTorch");
