#include "harness/oracle/error_curve.h"

#include "reference/precision.h"
#include "reference/vectors.h"

kerf_error_curve *kerf_measured_curve;

static inline uint64_t place_of(const kerf_error_curve *curve, uint64_t input)
{
    return input ^ curve->sign ^ (input & curve->sign ? curve->flipped_if_negative : 0);
}

static inline kerf_error_bin *bin_of(kerf_error_curve *curve, uint64_t input)
{
    const uint64_t bin = (place_of(curve, input) - curve->lowest) >> curve->shift;
    return &curve->bins[bin < KERF_ERROR_BINS ? bin : KERF_ERROR_BINS - 1];
}

void kerf_error_curve_init(kerf_error_curve *curve, int tensor, kerf_dtype dtype,
                           kerf_input_range range)
{
    const kerf_format *format = kerf_format_of(dtype);
    const uint64_t all = kerf_wrap(dtype, UINT64_MAX);
    *curve = (kerf_error_curve){.tensor = tensor,
                                .sign = format->lowest < 0 ? all / 2 + 1 : 0,
                                .flipped_if_negative = format->floating ? all / 2 : 0};
    uint64_t highest = all;
    if (range.limited) {
        curve->lowest = place_of(curve, kerf_encode(dtype, range.min == 0 ? -0.0 : range.min));
        highest = place_of(curve, kerf_encode(dtype, range.max == 0 ? 0 : range.max));
    }
    while ((highest - curve->lowest) >> curve->shift >= KERF_ERROR_BINS)
        curve->shift++;
}

static void add(kerf_error_curve *curve, struct kerf_worst_result result, bool right)
{
    kerf_error_bin *bin = bin_of(curve, result.input);
    if (right ? bin->wrong == 0 && result.error > bin->error
              : bin->wrong == 0 || result.error > bin->error)
        *bin = (kerf_error_bin){bin->wrong, result.error, result.input};
    bin->wrong += !right;
    curve->wrong += !right;
    if (result.error > curve->worst.error)
        curve->worst = result;
}

static bool is_subnormal(const kerf_reference *reference, int tensor, long double value)
{
    const kerf_format *format = kerf_format_of(reference->args.tensors[tensor].dtype);
    return format->floating && fabsl(value) < kerf_power_of_two(format->min_exponent);
}

/* Flushing is allowed as a whole, and its millions of ULPs would hide every other error. */
static inline bool is_excused(const kerf_error_curve *curve, const kerf_reference *reference,
                              int64_t position, long double expected)
{
    return reference->arithmetic.contract.flush_to_zero &&
           (is_subnormal(reference, reference->output, expected) ||
            is_subnormal(reference, curve->tensor,
                         kerf_exact_at(reference, curve->tensor, position)));
}

void kerf_error_curve_add(kerf_error_curve *curve, const kerf_reference *reference,
                          int64_t position, kerf_real expected, uint64_t got, bool right)
{
    const kerf_dtype dtype =
        kerf_format_of(reference->args.tensors[reference->output].dtype)->scalar;
    const long double distance = fabsl(kerf_decode(dtype, got) - expected.value);
    if (position >= curve->count ||
        (right && (distance == 0 || !isfinite(distance) || expected.alternatives & KERF_OPEN ||
                   is_excused(curve, reference, position, expected.value))))
        return;
    const long double unit = kerf_format_of(dtype)->floating ? kerf_ulp(dtype, expected.value) : 1;
    add(curve,
        (struct kerf_worst_result){isfinite(distance) ? (double)(distance / unit) : INFINITY,
                                   reference->bits[curve->tensor][position], got, expected.value,
                                   dtype},
        right);
}

/* What passed further off than its bound did so as an alternative, and has no error. */
KERF_WIDEST static void ulps_of_slice(kerf_slice slice, const kerf_format *format,
                                      const double *values, double *ulps)
{
    const kerf_vec least = KERF_ALL(kerf_power_of_two(format->min_exponent));
    const double step = kerf_power_of_two(1 - format->precision);
    for (int64_t i = 0; i < slice.count; i += KERF_WIDTH) {
        const kerf_vec value = KERF_VEC_AT(slice.value + i);
        const kerf_vec error = KERF_ABS(KERF_VEC_AT(values + i) - value);
        const kerf_vec ulp = KERF_BINADE(KERF_LARGER(KERF_ABS(value), least)) * step;
        const kerf_mask measured = (KERF_MASK_AT(slice.alternatives + i) == 0) &
                                   (error <= KERF_VEC_AT(slice.bound + i) + 2 * ulp);
        KERF_VEC_AT(ulps + i) = KERF_ONLY(measured, error / ulp);
    }
}

void kerf_error_curve_add_slice(kerf_error_curve *curve, const kerf_reference *reference,
                                const kerf_slice *slice, const uint64_t *results,
                                const double *values)
{
    const kerf_dtype dtype = reference->args.tensors[reference->output].dtype;
    const uint64_t *inputs = reference->bits[curve->tensor] + slice->first;
    double *ulps = slice->bound; /* which has served its purpose */
    ulps_of_slice(*slice, kerf_format_of(dtype), values, ulps);
    for (int64_t i = 0, end = kerf_min(slice->count, curve->count - slice->first); i < end; i++)
        if ((ulps[i] > bin_of(curve, inputs[i])->error || ulps[i] > curve->worst.error) &&
            !is_excused(curve, reference, slice->first + i, slice->value[i]))
            add(curve,
                (struct kerf_worst_result){ulps[i], inputs[i], results[i], slice->value[i], dtype},
                true);
}
