/* Turns an op's own source, included after this, into its estimator. The formula stays as it is,
 * and its sums are done in double, with only the main term of their bound. docs/oracle.md says why
 * such a bound lies within the true one. */
#ifndef KERF_REFERENCE_ROUGH_H
#define KERF_REFERENCE_ROUGH_H

#define KERF_WIDE double

#include "reference/estimate.h"
#include "reference/precision.h"

typedef struct {
    double value, magnitude;
    double padding; /* NaN if a kernel's product with the padding would be */
    int64_t terms;
} rough_sum;

static inline void rough_product(rough_sum *sum, double a, double b)
{
#pragma clang fp reassociate(on)
    sum->value += a * b;
    sum->magnitude += fabs(a * b);
    sum->terms++;
}

/* False of a number that is too large to tell. */
static inline bool is_fraction(double x)
{
    const double shift = 0x1.8p52;
    return fabs(x) < 0x1p51 && x + shift - shift != x;
}

static inline kerf_real rough_total(const kerf_arithmetic *arithmetic, double factor, int roundings,
                                    rough_sum sum, rough_sum rest)
{
    const double within = 1 - 0x1p-20; /* leaves room for the errors of double */
    const double unit = (double)arithmetic->unit * within;
    const double magnitude = fabs(factor) * sum.magnitude + rest.magnitude;
    const double terms = (double)(sum.terms + rest.terms);
    const double value = factor * sum.value + rest.value;
    const bool rounds = is_fraction(sum.value) || magnitude * unit > kerf_grain_of(factor) ||
                        (is_fraction(rest.value) && magnitude * unit > kerf_grain_of(rest.value));
    const double error =
        (terms - 1 + roundings) * unit * magnitude + terms * (double)arithmetic->tiny;
    const bool finite = magnitude <= DBL_MAX;
    return (kerf_real){
        value, rounds && finite && terms > 0 ? error : 0,
        (finite && magnitude * within > (double)arithmetic->highest ? KERF_MAY_OVERFLOW : 0) |
            (isnan(sum.padding) || isnan(value) ? KERF_MAY_BE_NAN : 0)};
}

static inline kerf_real rough_limit(kerf_real x, double low, double high)
{
    const double value = x.value;
    const double error = x.error;
    if ((value - error >= low && value + error <= high) || isnan(value))
        return x;
    return kerf_exact(value < low ? low : value > high ? high : value);
}

#define NO_SUM ((rough_sum){0})
#define kerf_sum rough_sum
#define kerf_sum_product rough_product
#define kerf_sum_padding(sum, factor) ((sum)->padding += 0 * (factor))
#define kerf_sum_total(arithmetic, sum) rough_total(arithmetic, 1, 0, sum, NO_SUM)
#define kerf_sum_scaled(arithmetic, alpha, sum, rest) \
    rough_total(arithmetic, alpha, fabs(alpha) != 1, sum, rest)
#define kerf_sum_mean(arithmetic, sum, count) \
    rough_total(arithmetic, 1 / (double)(count), 2, sum, NO_SUM)
#define kerf_limit(arithmetic, x, low, high) rough_limit(x, low, high)

/* The ops that the source defines get other names, beside the real ones. */
#define ESTIMATE(name)                                                   \
    extern const kerf_op kerf_op_##name __asm__("kerf_rough_op_" #name); \
    kerf_estimator kerf_estimate_##name;
#include "reference/estimates.def"
#undef ESTIMATE

/* With the op and the rank as constants, the compiler unrolls the formula's loops over axes, and
 * takes out of this loop what all elements share. */
__attribute__((always_inline)) static inline void estimate_with(const kerf_op *op, int rank,
                                                                const kerf_reference *given,
                                                                int64_t *next, int64_t count,
                                                                kerf_estimate *restrict estimates)
{
    kerf_reference reference = *given;
    const int64_t *shape = given->args.tensors[given->output].shape;
    int64_t index[KERF_MAX_RANK];
    reference.args.op = op;
    __builtin_memcpy(index, next, sizeof index);
    for (int64_t i = 0; i < count; i++, kerf_next_index(index, shape, rank)) {
        const kerf_real x = op->real(&reference, index);
        const bool open = x.doubts && reference.arithmetic.contract.nan_unspecified;
        estimates[i] = (kerf_estimate){x.value, x.error, open ? KERF_OPEN : x.doubts};
    }
    __builtin_memcpy(next, index, sizeof index);
}

#define KERF_ESTIMATOR(name, rank)                                                            \
    void kerf_estimate_##name(const kerf_reference *reference, int64_t *index, int64_t count, \
                              kerf_estimate *restrict estimates)                              \
    {                                                                                         \
        estimate_with(&kerf_op_##name, rank, reference, index, count, estimates);             \
    }

#endif
