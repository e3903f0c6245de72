/* Sums and products that a kernel may reorder, multiply out or factor as it likes: (x - m) * s is
 * also x * s - m * s. docs/ops/reductions.md derives the bound. All zeros is the empty sum. */
#ifndef KERF_REFERENCE_POLYNOMIAL_H
#define KERF_REFERENCE_POLYNOMIAL_H

#include "kerf/op.h"

typedef struct kerf_polynomial {
    long double value;
    long double error;     /* that comes from the factors' own errors */
    long double magnitude; /* the sum of the monomials' sizes */
    long double reach;     /* the same, with each factor taken as at least 1 */
    int64_t additions, degree;
    unsigned alternatives;
} kerf_polynomial;

kerf_polynomial kerf_poly_factor(const kerf_arithmetic *arithmetic, kerf_real x);
kerf_polynomial kerf_poly_at(const kerf_reference *reference, int tensor, int64_t position);

kerf_polynomial kerf_poly_add(kerf_polynomial a, kerf_polynomial b);
kerf_polynomial kerf_poly_sub(kerf_polynomial a, kerf_polynomial b);
kerf_polynomial kerf_poly_mul(kerf_polynomial a, kerf_polynomial b);

kerf_real kerf_poly_total(const kerf_arithmetic *arithmetic, kerf_polynomial p);

#endif
