/* Linear recurrences over tokens: state = decay * state + a product, read out by a dot product. A
 * kernel may multiply that out as it likes, so the reference is a polynomial. */
#ifndef KERF_REFERENCE_RECURRENCE_H
#define KERF_REFERENCE_RECURRENCE_H

#include "reference/families/line.h"
#include "reference/families/polynomial.h"

/* An element of a tensor with up to four axes. */
static inline kerf_polynomial kerf_poly_of(const kerf_reference *reference, int tensor, int64_t a,
                                           int64_t b, int64_t c, int64_t d)
{
    const int64_t index[KERF_MAX_RANK] = {a, b, c, d};
    return kerf_poly_at(reference, tensor, kerf_position(reference, tensor, index));
}

/* The mean cost of an element: an output reads `cells` states, each of half the tokens on average,
 * and a final state is one of all tokens. Each `tokens` outputs come with `cells` final states. */
static inline int64_t kerf_recurrence_cost(int64_t tokens, int64_t cells)
{
    const double steps = (double)tokens * (double)cells * ((double)tokens / 2 + 1);
    return (int64_t)fmin(4 * steps / (double)kerf_max(tokens + cells, 1), INT32_MAX);
}

/* For `constrain`. A value out of range is negated if that helps, and then clamped. */
static inline void kerf_keep_between(const kerf_tensor *tensor, double low, double high,
                                     uint64_t *bits)
{
    for (int64_t i = kerf_elements(tensor) - 1; i >= 0; i--) {
        const long double x = kerf_decode(tensor->dtype, bits[i]);
        const long double turned = (x < 0 && low == 0) || (x > 0 && high == 0) ? -x : x;
        bits[i] = kerf_encode(tensor->dtype, fminl(fmaxl(turned, low), high));
    }
}

#endif
