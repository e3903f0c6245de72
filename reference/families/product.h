/* A product of many factors, which a kernel may multiply in any order. Start from all zeros. */
#ifndef KERF_REFERENCE_PRODUCT_H
#define KERF_REFERENCE_PRODUCT_H

#include "reference/families/polynomial.h"

typedef struct kerf_product {
    kerf_polynomial whole;
    int64_t units;     /* factors of 1 or -1, which round nothing */
    long double least; /* the smallest partial product of any order */
} kerf_product;

static inline void kerf_product_times(const kerf_arithmetic *arithmetic, kerf_product *product,
                                      kerf_real x)
{
    const kerf_polynomial factor = kerf_poly_factor(arithmetic, x);
    const bool first = product->whole.degree == 0;
    product->units += !first && fabsl(x.value) == 1 && x.error == 0;
    product->whole = first ? factor : kerf_poly_mul(product->whole, factor);
    product->least = (first ? 1 : product->least) * fminl(fmaxl(fabsl(x.value) - x.error, 0), 1);
}

static inline kerf_real kerf_product_total(const kerf_arithmetic *arithmetic, kerf_product product)
{
    if (product.whole.degree == 0)
        return kerf_exact(1);
    /* An infinity stays one, and keeps its sign, unless it meets a product that has vanished. */
    if (isinf(product.whole.value) && product.least >= 2 * arithmetic->min_normal)
        return kerf_exact(product.whole.value);
    product.whole.degree -= product.units;
    return kerf_poly_total(arithmetic, product.whole);
}

#endif
