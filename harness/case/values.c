#include "harness/case/values.h"

#include "base/random.h"
#include "reference/decode.h"
#include "reference/precision.h"
#include "reference/vectors.h"

/* Between these, a product of four values and a sum of many neither overflows nor underflows in
 * f32. So correct kernels agree there, in whichever order they work. */
static const double usual_largest = 1e4;
static const double usual_smallest = 0x1p-27;

bool kerf_values_between(kerf_dtype scalar, double min, double max, bool special,
                         kerf_values *values)
{
    const kerf_format *format = kerf_format_of(scalar);
    const double end = !format->floating || special ? INFINITY : usual_largest;
    const kerf_input_range stated = {true,
                                     !isnan(min)   ? min
                                     : max <= -end ? -DBL_MAX
                                                   : -end,
                                     !isnan(max)  ? max
                                     : min >= end ? DBL_MAX
                                                  : end};
    kerf_input_range range = kerf_input_range_on(stated, scalar);
    /* As in `.min = 0.1, .max = 0.1`. */
    if (format->floating && min == max && isfinite(kerf_round(scalar, min)))
        range.min = range.max = (double)kerf_round(scalar, min);
    *values = (kerf_values){stated.min, stated.max};
    if (range.min > range.max)
        return false;
    *values = (kerf_values){range.min, range.max, .nan = special && format->floating};
    if (format->floating && !special && range.min <= 0 && range.max >= 0)
        values->smallest = usual_smallest * fmin(1, fmax(-range.min, range.max));
    return true;
}

/* The same bits go to the same value, so that a fill with few values keeps few. */
static double folded(const kerf_values *values, double value, uint64_t bits)
{
    const uint64_t dice = kerf_scramble(bits + 1);
    const double share = (double)(int64_t)(dice >> 11) * 0x1p-53;
    const double min = values->min > -DBL_MAX ? values->min : -DBL_MAX;
    const double max = values->max < DBL_MAX ? values->max : DBL_MAX;
    const double end = value > max ? max : min;
    double inside;
    if (isnan(value))
        inside = 1;
    else if (value >= min && value <= max) /* it is too small */
        inside =
            copysign(values->smallest, value) * (1 + share) * kerf_power_of_two((int)(dice % 26));
    else if (isinf(value) || dice % 8 == 0)
        inside = end;
    else if (fabs(value - end) <= max - min)
        inside = end - (value - end); /* a mirror image keeps integers integers */
    else
        inside = min * (1 - share) + max * share;
    return inside < min ? min : inside > max ? max : inside;
}

KERF_INLINED bool is_among(const kerf_values *values, double value)
{
    return (value >= values->min) & (value <= values->max) &
           ((fabs(value) >= values->smallest) | (value == 0));
}

KERF_WIDEST static bool are_all_among(const kerf_values *values, const double *numbers,
                                      int64_t count)
{
    const kerf_values copy = *values;
    int64_t among = 0;
    for (int64_t i = 0; i < count; i++)
        among += is_among(&copy, numbers[i]);
    return among == count;
}

void kerf_fold_values(const kerf_values *values, kerf_dtype scalar, uint64_t *bits, int64_t count)
{
    enum { BLOCK = 256 };
    const kerf_format *format = kerf_format_of(scalar);
    const uint64_t mask = kerf_wrap(scalar, UINT64_MAX);
    if (format->floating ? values->nan && values->min == -INFINITY && values->max == INFINITY
                         : values->min <= (double)format->lowest &&
                               values->max >= fmin((double)format->highest, 0x1p63 - 1024))
        return;
    for (; count > 0; count -= BLOCK, bits += BLOCK) {
        uint64_t padded[BLOCK + KERF_WIDTH];
        double numbers[BLOCK];
        const int64_t length = kerf_min(count, BLOCK);
        __builtin_memcpy(padded, bits, (size_t)length * sizeof *bits);
        KERF_MASK_AT(padded + length) = (kerf_mask){0};
        kerf_decode_all(scalar, padded, numbers, length);
        if (are_all_among(values, numbers, length))
            continue;
        for (int64_t i = 0; i < length; i++) {
            if (is_among(values, numbers[i]) || (values->nan && isnan(numbers[i])))
                continue;
            const double inside = folded(values, numbers[i], bits[i]);
            bits[i] = format->floating ? kerf_encode_quickly(scalar, inside)
                                       : (uint64_t)llrint(inside) & mask;
        }
    }
}
