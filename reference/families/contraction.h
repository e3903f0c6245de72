/* An op whose every element is a sum of products says only which products. Both forms of its
 * reference follow from that: one element in long double, and a whole slice in double. */
#ifndef KERF_REFERENCE_CONTRACTION_H
#define KERF_REFERENCE_CONTRACTION_H

#include "reference/families/blas.h"
#include "reference/families/window.h"

enum { KERF_NO_TENSOR = -1 };

/* An index that takes `count` values, and how far each step moves in each tensor. */
typedef struct {
    int64_t count, a, b, bias;
} kerf_loop;

typedef enum { KERF_WHOLE_SUM, KERF_MEAN_OF_INPUTS, KERF_MEAN_OF_TAPS } kerf_divisor;

/* output[batch, row, column, window] =
 *     limit(alpha * (bias + the sum over taps and terms of a * b) / divisor + beta * output)
 * Windows lie on the planes of `a`, and `b` has a number for each tap, side by side. */
typedef struct {
    int a, b, bias; /* tensors; without `b`, the terms are those of `a` alone */
    bool conjugate_a, conjugate_b;
    kerf_loop batches, rows, columns, terms;
    bool has_windows;
    kerf_number alpha, beta;
    kerf_divisor divisor;
    int64_t given_divisor;    /* unless 0, a mean divides by this instead */
    const kerf_value *limits; /* two parameters, or NULL */
} kerf_contraction;

/* a * b, with no index yet. */
static inline kerf_contraction kerf_product_of(int a, int b)
{
    return (kerf_contraction){.a = a,
                              .b = b,
                              .bias = KERF_NO_TENSOR,
                              .batches.count = 1,
                              .rows.count = 1,
                              .columns.count = 1,
                              .terms.count = 1,
                              .alpha = KERF_ONE};
}

/* [i, j] = the sum over l of op(a)[i, l] * op(b)[l, j], where op(a) is m by k and op(b) k by n. */
static inline kerf_contraction kerf_matrix_product(int a, int64_t trans_a, int b, int64_t trans_b,
                                                   int64_t m, int64_t n, int64_t k)
{
    kerf_contraction product = kerf_product_of(a, b);
    product.rows = (kerf_loop){m, .a = trans_a ? 1 : k};
    product.columns = (kerf_loop){n, .b = trans_b ? k : 1};
    product.terms = (kerf_loop){k, .a = trans_a ? m : 1, .b = trans_b ? 1 : n};
    product.conjugate_a = trans_a == KERF_CONJUGATE_TRANSPOSE;
    product.conjugate_b = trans_b == KERF_CONJUGATE_TRANSPOSE;
    return product;
}

kerf_real kerf_contraction_real(const kerf_reference *reference, const kerf_contraction *sum,
                                const int64_t *index);
kerf_complex kerf_contraction_complex(const kerf_reference *reference, const kerf_contraction *sum,
                                      const int64_t *index);
bool kerf_contraction_slice(const kerf_reference *reference, const kerf_contraction *sum,
                            const kerf_slice *slice);

/* From a function that gives the contraction for an op's arguments, defines the op's `name_real`
 * and `name_slice`; and its `name_complex`. */
#define KERF_CONTRACTION_FORMS(name)                                                    \
    static kerf_real name##_real(const kerf_reference *reference, const int64_t *index) \
    {                                                                                   \
        const kerf_contraction sum = name(&reference->args);                            \
        return kerf_contraction_real(reference, &sum, index);                           \
    }                                                                                   \
    static bool name##_slice(const kerf_reference *reference, const kerf_slice *slice)  \
    {                                                                                   \
        const kerf_contraction sum = name(&reference->args);                            \
        return kerf_contraction_slice(reference, &sum, slice);                          \
    }
#define KERF_COMPLEX_CONTRACTION_FORMS(name)                                                  \
    KERF_CONTRACTION_FORMS(name)                                                              \
    static kerf_complex name##_complex(const kerf_reference *reference, const int64_t *index) \
    {                                                                                         \
        const kerf_contraction sum = name(&reference->args);                                  \
        return kerf_contraction_complex(reference, &sum, index);                              \
    }

#endif
