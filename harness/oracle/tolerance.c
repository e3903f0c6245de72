#include "harness/oracle/tolerance.h"

#include "harness/oracle/normwise.h"

kerf_tolerance kerf_tolerance_of(const kerf_reference *reference)
{
    const kerf_contract *contract = &reference->arithmetic.contract;
    const kerf_format *format = kerf_format_of(reference->args.tensors[reference->output].dtype);
    return (kerf_tolerance){
        &reference->arithmetic, format->scalar,
        reference->args.op->signed_zeros && format->parts == 1 && !contract->ignores_zero_sign,
        contract->normwise > 0 && format->floating ? kerf_normwise_error(reference) : 0};
}

kerf_real kerf_widened(const kerf_tolerance *tolerance, kerf_real expected)
{
    const kerf_contract *contract = &tolerance->arithmetic->contract;
    if (!kerf_widens(contract))
        return expected;
    if (isinf(tolerance->normwise))
        return kerf_anything();
    if (isfinite(expected.value))
        expected.error += tolerance->normwise + contract->absolute_error +
                          contract->relative_error * fabsl(expected.value);
    return expected;
}

/* The result may be rounded straight to its dtype, or to the accumulator's first. */
static long double outermost(const kerf_tolerance *tolerance, long double edge, bool upper)
{
    const kerf_dtype accumulator = tolerance->arithmetic->contract.accumulator;
    const long double once = kerf_round(tolerance->dtype, edge);
    if (accumulator == tolerance->dtype || !kerf_format_of(accumulator)->floating)
        return once;
    const long double twice = kerf_round(tolerance->dtype, kerf_round(accumulator, edge));
    return (twice > once) == upper ? twice : once;
}

/* 1 or -1 if a zero must have that sign, and otherwise 0. A kernel that flushes its operands may
 * come to either zero where the result is not quite one. */
static int zero_sign(const kerf_tolerance *tolerance, kerf_real expected)
{
    const bool pinned = tolerance->signed_zeros && expected.error == 0 &&
                        expected.alternatives == 0 && !isnan(expected.value) &&
                        (expected.value == 0 || !tolerance->arithmetic->contract.flush_to_zero);
    return !pinned ? 0 : signbit(expected.value) ? -1 : 1;
}

static bool is_within(const kerf_tolerance *tolerance, kerf_real expected, long double got)
{
    if (got == expected.value || expected.alternatives & KERF_OPEN ||
        (isfinite(got) && isfinite(expected.value) &&
         fabsl(got - expected.value) <= expected.error))
        return true;
    const kerf_contract *contract = &tolerance->arithmetic->contract;
    const kerf_format *format = kerf_format_of(tolerance->dtype);
    const bool may_be_nan =
        isnan(expected.value) || expected.alternatives & (KERF_MAY_BE_NAN | KERF_MAY_OVERFLOW);
    if (may_be_nan && (isnan(got) || contract->nan_unspecified))
        return true;
    if (isinf(got) && expected.alternatives & KERF_MAY_OVERFLOW)
        return true;
    if (isnan(expected.value))
        return false;
    if (isnan(got) && !format->has_infinity)
        got = copysignl(INFINITY, expected.value);
    if (isinf(expected.value))
        return got == expected.value;
    /* To such a kernel every subnormal is zero, and it may hand one on from its operands. */
    if (contract->flush_to_zero && !isnan(got) &&
        fmaxl(fabsl(got), fabsl(expected.value) - expected.error) < ldexpl(1, format->min_exponent))
        return true;
    return got >= outermost(tolerance, expected.value - expected.error, false) &&
           got <= outermost(tolerance, expected.value + expected.error, true);
}

bool kerf_tolerates(const kerf_tolerance *tolerance, kerf_real expected, long double got)
{
    return is_within(tolerance, expected, got) &&
           (got != 0 || zero_sign(tolerance, expected) != (signbit(got) ? 1 : -1));
}

/* The value of a floating format that is `place` steps from zero. */
static long double value_at(kerf_dtype dtype, int64_t place)
{
    return place < 0 ? -kerf_decode(dtype, (uint64_t)-place) : kerf_decode(dtype, (uint64_t)place);
}

/* The last value in a direction that is right, from one that is. */
static long double farthest(const kerf_tolerance *tolerance, kerf_real expected, int64_t place,
                            int direction)
{
    const kerf_dtype dtype = tolerance->dtype;
    const kerf_format *format = kerf_format_of(dtype);
    const int64_t end = (int64_t)kerf_encode(dtype, format->highest) + format->has_infinity;
    bool growing = true;
    for (int64_t step = 1; step > 0; step = growing ? step * 2 : step / 2) {
        const bool accepted =
            place * direction <= end - step &&
            is_within(tolerance, expected, value_at(dtype, place + step * direction));
        place += accepted ? step * direction : 0;
        growing = growing && accepted && step < INT64_C(1) << 62;
    }
    return value_at(dtype, place);
}

kerf_accepted kerf_accepted_reals(const kerf_tolerance *tolerance, kerf_real expected)
{
    const kerf_dtype dtype = tolerance->dtype;
    const long double highest = kerf_format_of(dtype)->highest;
    const bool nan = is_within(tolerance, expected, NAN);
    if (nan && is_within(tolerance, expected, highest) && is_within(tolerance, expected, -highest))
        return (kerf_accepted){-INFINITY, INFINITY, .nan = true};
    kerf_accepted accepted = {INFINITY, -INFINITY, nan};
    const kerf_real sure = {expected.value, expected.error, 0};
    long double nearest = kerf_round(dtype, expected.value);
    if (isinf(nearest) && !kerf_format_of(dtype)->has_infinity)
        nearest = copysignl(highest, nearest);
    if (!isnan(nearest) && is_within(tolerance, sure, nearest)) {
        const int64_t place = (int64_t)kerf_encode(dtype, fabsl(nearest)) * (nearest < 0 ? -1 : 1);
        accepted.low = farthest(tolerance, sure, place, -1);
        accepted.high = farthest(tolerance, sure, place, 1);
    }
    accepted.infinity = expected.alternatives & KERF_MAY_OVERFLOW;
    if (accepted.low <= 0 && accepted.high >= 0)
        accepted.zero_sign = zero_sign(tolerance, expected);
    return accepted;
}

kerf_accepted kerf_accepted_integers(const kerf_tolerance *tolerance, uint64_t expected)
{
    const kerf_format *format = kerf_format_of(tolerance->dtype);
    const long double value = kerf_decode(tolerance->dtype, expected);
    const uint32_t off =
        tolerance->dtype == KERF_BOOL ? 0 : tolerance->arithmetic->contract.codes_off;
    return (kerf_accepted){fmaxl(value - off, format->lowest), fminl(value + off, format->highest)};
}
