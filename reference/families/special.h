/* The special functions that libm lacks, in long double. */
#ifndef KERF_REFERENCE_SPECIAL_H
#define KERF_REFERENCE_SPECIAL_H

/* A bound on their relative error: a sixteenth of one rounding in f64. The longest sum has 50
 * positive terms, and none that counts has met more than 70 roundings. */
#define KERF_SPECIAL_ERROR 0x1p-57L

/* sin(pi x) and cos(pi x) */
long double kerf_sinpi(long double x);
long double kerf_cospi(long double x);

/* e^(x^2) * erfc(x) */
long double kerf_erfcx(long double x);

/* The inverses of erf, and of the normal distribution function. */
long double kerf_erfinv(long double y);
long double kerf_ndtri(long double p);

/* e^-|x| times the modified Bessel function of the first kind, of order 0 or 1. */
long double kerf_scaled_bessel_i(int order, long double x);

/* For x > 0. Near its zero the error is relative to ln(20). */
long double kerf_digamma(long double x);

#endif
