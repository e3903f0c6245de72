#include "harness/triage/classes.h"

#include "harness/case/describe.h"
#include "harness/case/fill.h"

#include <stdlib.h>

const char *const kerf_value_class_names[] = {"1",   "positive", "negative", "0",
                                              "nan", "inf",      "huge",     "tiny"};
const char *const kerf_layout_class_names[] = {"dense", "gapped", "reversed", "broadcast"};

kerf_value_class kerf_class_of(kerf_dtype dtype, long double value)
{
    const kerf_format *format = kerf_format_of(dtype);
    if (!isfinite(value))
        return isnan(value) ? KERF_NAN : KERF_INFINITE;
    if (value == 0 || value == 1)
        return value == 0 ? KERF_ZERO : KERF_ONE;
    /* In a wide format, even a sum of a few products of such values leaves the range. */
    const long double square = value * value;
    const long double power = format->min_exponent < -100 ? square * square : square;
    if (power > format->highest)
        return KERF_HUGE;
    if (format->floating && power * format->highest < 4)
        return KERF_MINUTE;
    return value < 0 ? KERF_NEGATIVE : KERF_POSITIVE;
}

kerf_value_class kerf_scalar_class(const kerf_case *it, int param)
{
    return kerf_class_of(kerf_scalar_param_dtype(it), it->params[param].real);
}

long double kerf_plain_value(kerf_dtype dtype, int rank)
{
    const kerf_format *format = kerf_format_of(dtype);
    const long double values[KERF_PLAIN_VALUES] = {1,
                                                   2,
                                                   -1,
                                                   0,
                                                   0.5,
                                                   3,
                                                   -2,
                                                   200,
                                                   -200,
                                                   1000,
                                                   -1000,
                                                   NAN,
                                                   INFINITY,
                                                   -INFINITY,
                                                   format->highest,
                                                   format->lowest,
                                                   ldexpl(1, format->min_exponent),
                                                   kerf_decode(dtype, 1)};
    return kerf_decode(dtype, kerf_encode(dtype, values[rank]));
}

int kerf_plain_rank(kerf_dtype dtype, long double value)
{
    int rank = 0;
    for (; rank < KERF_PLAIN_VALUES; rank++)
        if (kerf_encode(dtype, kerf_plain_value(dtype, rank)) == kerf_encode(dtype, value))
            break;
    return rank;
}

unsigned kerf_classes_in(const kerf_case *it, const kerf_geometry *geometry, int tensor)
{
    const kerf_dtype dtype = geometry->tensors[tensor].dtype;
    uint64_t *bits = kerf_new(2 * (size_t)geometry->elements[tensor], sizeof *bits);
    unsigned classes = 0;
    for (int64_t i = kerf_fill(it, geometry, tensor, bits) - 1; i >= 0; i--)
        classes |= 1U << kerf_class_of(dtype, kerf_decode(dtype, bits[i]));
    free(bits);
    return classes;
}

bool kerf_has_ordinary_values(const kerf_case *it, int tensor)
{
    for (int i = 0; i < it->patch_count; i++)
        if (it->patches[i].tensor == (uint32_t)tensor)
            return false;
    const kerf_fill_rule fill = it->tensors[tensor].fill;
    return fill == KERF_FILL_ONES || fill == KERF_FILL_RAMP || fill == KERF_FILL_EXACT ||
           fill == KERF_FILL_UNIFORM;
}

kerf_layout_class kerf_layout_class_of(const kerf_layout *layout)
{
    if (layout->broadcast)
        return KERF_BROADCAST;
    if (layout->reversed)
        return KERF_REVERSED;
    return kerf_layout_has_gaps(layout) ? KERF_GAPPED : KERF_DENSE;
}

void kerf_layout_set_class(kerf_layout *layout, kerf_layout_class class)
{
    layout->reversed = class == KERF_REVERSED;
    layout->broadcast = class == KERF_BROADCAST;
    for (int depth = 0; depth < KERF_MAX_RANK; depth++)
        layout->gap[depth] = class == KERF_GAPPED;
}
