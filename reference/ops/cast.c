#include "reference/families/common.h"
#include "reference/slice.h"

#include <string.h>

enum { INPUT };

/* One part of an input element. A real number's imaginary part is 0. */
static long double input_part(const kerf_reference *reference, const int64_t *index, int part)
{
    const int parts = kerf_format_of(reference->args.dtype)->parts;
    const int64_t position = kerf_position(reference, INPUT, index);
    return part < parts ? kerf_exact_at(reference, INPUT, position * parts + part) : 0;
}

/* The comparison rounds this to the output's dtype, to nearest and ties to even. */
static kerf_real converted(const kerf_reference *reference, long double value)
{
    const kerf_format *from = kerf_format_of(reference->args.dtype);
    const bool flushed = reference->arithmetic.contract.flush_to_zero && from->floating &&
                         fabsl(value) < ldexpl(1, from->min_exponent);
    return (kerf_real){value, flushed ? fabsl(value) : 0, 0};
}

static kerf_real real(const kerf_reference *reference, const int64_t *index)
{
    return converted(reference, input_part(reference, index, 0));
}

/* A double holds each real input but an i64. */
static bool slice(const kerf_reference *reference, const kerf_slice *slice)
{
    if (kerf_format_of(reference->args.dtype)->parts != 1 || reference->args.dtype == KERF_I64)
        return false;
    memcpy(slice->value, reference->values[INPUT] + slice->first,
           (size_t)slice->count * sizeof *slice->value);
    kerf_slice_exact(slice);
    return true;
}

static kerf_complex complex_pair(const kerf_reference *reference, const int64_t *index)
{
    return (kerf_complex){real(reference, index),
                          converted(reference, input_part(reference, index, 1))};
}

/* Integers wrap. Floating values truncate, and as in C one that does not fit is left open. */
static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    const kerf_format *to = kerf_format_of(reference->args.out_dtype);
    const kerf_complex value = complex_pair(reference, index);
    if (reference->args.out_dtype == KERF_BOOL)
        return (kerf_integer){value.real.value != 0 || value.imaginary.value != 0,
                              value.real.error != 0 || value.imaginary.error != 0};
    const long double number = value.real.value;
    if (kerf_format_of(reference->args.dtype)->floating &&
        !(number > to->lowest - 1 && number < to->highest + 1))
        return (kerf_integer){.open = true};
    return (kerf_integer){.value = (uint64_t)(int64_t)number};
}

const kerf_op kerf_op_cast = {
    .name = "cast",
    .formula = "output = input, in another dtype",
    .authority = "MPFR, ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .out_dtypes = KERF_ALL_DTYPES,
    .params = kerf_unary_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_same_shape,
    .elementwise = true,
    .real = real,
    .slice = slice,
    .complex_pair = complex_pair,
    .integer = integer,
    .signed_zeros = true,
};
