/* Arithmetic for references. Each result carries the true value and a bound on how far a correct
 * kernel can be from it. docs/oracle.md derives the bounds. All types are plain values. */
#ifndef KERF_REAL_H
#define KERF_REAL_H

#include "kerf/contract.h"

#include <float.h>
#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Other answers that a correct kernel may give. */
enum {
    KERF_MAY_BE_NAN = 1,
    KERF_MAY_OVERFLOW = 2, /* either infinity, or NaN */
    KERF_OPEN = 4          /* anything */
};

/* Before its last rounding, a correct kernel holds a number within `error` of `value`. */
typedef struct kerf_real {
    long double value;
    long double error;
    unsigned alternatives;
} kerf_real;

typedef struct kerf_complex {
    kerf_real real, imaginary;
} kerf_complex;

/* The least precise arithmetic that a kernel's contract allows. */
typedef struct kerf_arithmetic {
    kerf_contract contract; /* with its defaults filled in */
    long double unit;       /* the relative error of one rounding */
    long double tiny;       /* the absolute error of one underflow */
    long double min_normal, highest;
} kerf_arithmetic;

kerf_arithmetic kerf_arithmetic_for(kerf_dtype dtype, const kerf_contract *contract);

/* The relative error of `roundings` roundings in a row: nu / (1 - nu). */
long double kerf_gamma(const kerf_arithmetic *arithmetic, int64_t roundings);

static inline kerf_real kerf_exact(long double value)
{
    const kerf_real exact = {value, 0, 0};
    return exact;
}

static inline kerf_real kerf_anything(void)
{
    const kerf_real anything = {NAN, 0, KERF_OPEN};
    return anything;
}

/* `x` as the next operation receives it: rounded, and perhaps flushed or overflowed. */
kerf_real kerf_stored(const kerf_arithmetic *arithmetic, kerf_real x);

kerf_real kerf_add(const kerf_arithmetic *arithmetic, kerf_real a, kerf_real b);
kerf_real kerf_mul(const kerf_arithmetic *arithmetic, kerf_real a, kerf_real b);

kerf_real kerf_sqrt(const kerf_arithmetic *arithmetic, kerf_real x);

/* a / b by a division, and by either that or a product with the rounded reciprocal. */
kerf_real kerf_div(const kerf_arithmetic *arithmetic, kerf_real a, kerf_real b);
kerf_real kerf_ratio(const kerf_arithmetic *arithmetic, kerf_real a, kerf_real b);

static inline kerf_real kerf_negated(kerf_real x)
{
    x.value = -x.value;
    return x;
}

/* min(max(x, low), high), with NaN kept. */
kerf_real kerf_limit(const kerf_arithmetic *arithmetic, kerf_real x, double low, double high);

/* The true result of an elementary function, good to the contract's ULPs. */
kerf_real kerf_function(const kerf_arithmetic *arithmetic, long double value);

/* A sum of products that a kernel may add in any order. Start from all zeros. */
typedef struct kerf_sum {
    long double value, magnitude; /* of the finite terms */
    double largest_factor;
    double special;         /* the sum of the terms with a NaN or infinite factor and no zero */
    double inverse_partner; /* 1 / the smallest factor that met a NaN or an infinity */
    int64_t terms;
    bool fractional;         /* some factor is no integer */
    bool zero_times_special; /* 0 * NaN or 0 * infinity occurred */
    unsigned alternatives;
    int64_t zeros; /* the terms that are 0, and so round nothing */
} kerf_sum;

static inline void kerf_sum_product(kerf_sum *sum, double a, double b)
{
    const double size_a = fabs(a);
    const double size_b = fabs(b);
    sum->terms++;
    if (size_a <= DBL_MAX && size_b <= DBL_MAX) {
        const long double product = (long double)a * b;
        const double larger = size_a > size_b ? size_a : size_b;
        sum->value += product;
        sum->zeros += a == 0 || b == 0;
        sum->magnitude += fabsl(product);
        sum->largest_factor = larger > sum->largest_factor ? larger : sum->largest_factor;
        if (!sum->fractional)
            sum->fractional = larger > 0x1p53 || a != (double)(int64_t)a || b != (double)(int64_t)b;
    } else if (a == 0 || b == 0) {
        sum->zero_times_special = true;
    } else {
        const double inverse = 1 / (size_a <= DBL_MAX ? size_a : size_b);
        sum->special += a * b;
        sum->inverse_partner = inverse > sum->inverse_partner ? inverse : sum->inverse_partner;
    }
}

/* A term 0 * factor that the definition leaves out and a kernel may put in, as with padding. */
static inline void kerf_sum_padding(kerf_sum *sum, double factor)
{
    if (!(fabs(factor) <= DBL_MAX))
        sum->alternatives |= KERF_MAY_BE_NAN;
}

kerf_real kerf_sum_total(const kerf_arithmetic *arithmetic, kerf_sum sum);

/* alpha * sum + rest, where alpha may be applied to the total, to partial sums or to factors. */
kerf_real kerf_sum_scaled(const kerf_arithmetic *arithmetic, double alpha, kerf_sum sum,
                          kerf_sum rest);

/* sum / count, by a division or by a rounded reciprocal, applied early or late. */
kerf_real kerf_sum_mean(const kerf_arithmetic *arithmetic, kerf_sum sum, int64_t count);

/* A sum, in any order, of terms that have errors of their own. Start from all zeros. */
typedef struct kerf_terms {
    long double value, magnitude, error;
    int64_t count;
    unsigned alternatives;
    int64_t zeros;
} kerf_terms;

void kerf_terms_add(const kerf_arithmetic *arithmetic, kerf_terms *terms, kerf_real term);
kerf_real kerf_terms_total(const kerf_arithmetic *arithmetic, kerf_terms terms);

#ifdef __cplusplus
}
#endif
#endif
