#include "reference/slice.h"

#include "reference/vectors.h"

#include <string.h>

bool kerf_slice_is_whole(const kerf_reference *reference, const kerf_slice *slice)
{
    const kerf_args *args = &reference->args;
    for (int tensor = 0; args->op->tensors[tensor].name; tensor++)
        if (args->tensors[tensor].period > 0)
            return false;
    return slice->count == kerf_elements(&args->tensors[reference->output]);
}

kerf_real kerf_real_at(const kerf_reference *reference, const int64_t *index)
{
    const kerf_op *op = reference->args.op;
    if (op->real)
        return op->real(reference, index);
    double value = NAN;
    double bound = 0;
    uint64_t alternatives = 0;
    const kerf_slice one = {kerf_position(reference, reference->output, index), 1, &value, &bound,
                            &alternatives};
    return op->slice(reference, &one) ? (kerf_real){value, bound, (unsigned)alternatives}
                                      : kerf_anything();
}

void kerf_slice_exact(const kerf_slice *slice)
{
    memset(slice->bound, 0, (size_t)slice->count * sizeof *slice->bound);
    memset(slice->alternatives, 0, (size_t)slice->count * sizeof *slice->alternatives);
}

KERF_WIDEST static void bound_by_ulps(const kerf_arithmetic *arithmetic, kerf_slice slice)
{
    /* glibc documents at most 5 ULPs for the double functions that references use. */
    const double own_error = 0x1p-44;
    const double ulps = fmax(arithmetic->contract.ulps - 0.5, 0) * KERF_INSIDE_BOUND;
    const double per_binade = ulps * 2 * (double)arithmetic->unit;
    const kerf_vec least = KERF_ALL((double)arithmetic->min_normal);
    const kerf_vec most = KERF_ALL((double)arithmetic->highest);
    for (int64_t i = 0; i < slice.count; i += KERF_WIDTH) {
        const kerf_vec size = KERF_ABS(KERF_VEC_AT(slice.value + i));
        const kerf_vec lower = size * (1 - own_error);
        const kerf_vec normal = KERF_LARGER(lower, least);
        const kerf_vec bound = KERF_BINADE(normal) * per_binade - own_error * size;
        KERF_VEC_AT(slice.bound + i) = KERF_ONLY((size <= most) & (size > 0), bound);
        KERF_MASK_AT(slice.alternatives + i) = (kerf_mask){0};
    }
}

void kerf_slice_function(const kerf_arithmetic *arithmetic, const kerf_slice *slice)
{
    bound_by_ulps(arithmetic, *slice);
}

KERF_WIDEST static void limit_values(kerf_slice slice, double low, double high)
{
    for (int64_t i = 0; i < slice.count; i += KERF_WIDTH) {
        const kerf_vec value = KERF_VEC_AT(slice.value + i);
        const kerf_vec bound = KERF_VEC_AT(slice.bound + i);
        const kerf_vec below = KERF_SMALLER(KERF_ALL(high), value);
        const kerf_mask overflows =
            (KERF_MASK_AT(slice.alternatives + i) & (int64_t)KERF_MAY_OVERFLOW) != 0;
        KERF_VEC_AT(slice.value + i) = KERF_LARGER(KERF_ALL(low), below);
        KERF_VEC_AT(slice.bound + i) =
            KERF_ONLY((value - bound >= low) & (value + bound <= high), bound);
        KERF_MASK_AT(slice.alternatives + i) |= overflows & (int64_t)KERF_OPEN;
    }
}

void kerf_slice_limit(const kerf_slice *slice, const kerf_value *limits)
{
    if (limits[0].real != -INFINITY || limits[1].real != INFINITY)
        limit_values(*slice, limits[0].real, limits[1].real);
}
