/* The ways in which a correct kernel may depart from its reference, and the sum of products that
 * all the kernels share. The including file has defined `real`, the accumulator's type. */
#ifndef KERF_BENCH_METHOD_H
#define KERF_BENCH_METHOD_H

#include "kerf/target.h"

#include <tgmath.h>

enum { ORDER, FUSED, SCALING, SEEDED, RECIPROCAL, PADDED, UNSCALED, TRAITS };
enum { REVERSED, PAIRWISE, BLOCKED };
enum { LATE, ON_FIRST, ON_SECOND };

/* The choices of each trait, as they show in a kernel's name. */
static const char *const choices[TRAITS][4] = {
    [ORDER] = {"_reversed", "_pairwise", "_blocked"},
    [FUSED] = {"", "_fma"},
    [SCALING] = {"", "_scale_first", "_scale_second"}, /* which factor gets alpha, or 1 / count */
    [SEEDED] = {"", "_seeded"}, /* the sum starts from beta * c or the bias */
    [RECIPROCAL] = {"", "_reciprocal"},
    [PADDED] = {"", "_padded"},     /* zeros of the padding are multiplied like any input */
    [UNSCALED] = {"", "_unscaled"}, /* a norm from the plain sum of squares */
};

typedef struct method {
    int is[TRAITS];
    void (*compute)(const kerf_call *call, const struct method *how);
} method;

typedef struct {
    real first, second;
} term;

/* A sum has at most one term for each element of a tensor. */
static term terms[1 << 20];

static real multiply_add(const method *how, real a, real b, real c)
{
    return how->is[FUSED] ? fma(a, b, c) : a * b + c;
}

static real quotient(const method *how, real a, real b)
{
    return how->is[RECIPROCAL] ? a * (1 / b) : a / b;
}

static real sum_reversed(const method *how, const term *from, int64_t count, real sum)
{
    while (count-- > 0)
        sum = multiply_add(how, from[count].first, from[count].second, sum);
    return sum;
}

/* NOLINTNEXTLINE(misc-no-recursion): its depth is the logarithm of the count */
static real sum_pairwise(const method *how, const term *from, int64_t count, real sum)
{
    if (count <= 2)
        return sum_reversed(how, from, count, sum);
    const int64_t half = count / 2;
    return sum_pairwise(how, from, half, sum) + sum_pairwise(how, from + half, count - half, 0);
}

static real sum_blocked(const method *how, const term *from, int64_t count, real sum)
{
    enum { BLOCK = 32, LANES = 4 };
    for (int64_t block = 0; block < count; block += BLOCK) {
        real lanes[LANES] = {0};
        for (int64_t i = block; i < kerf_min(block + BLOCK, count); i++)
            lanes[i % LANES] = multiply_add(how, from[i].first, from[i].second, lanes[i % LANES]);
        sum += (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
    }
    return sum;
}

/* start + the sum of first * second */
static real sum_in_order(const method *how, const term *from, int64_t count, real start)
{
    if (how->is[ORDER] == REVERSED)
        return sum_reversed(how, from, count, start);
    if (how->is[ORDER] == PAIRWISE)
        return sum_pairwise(how, from, count, start);
    return sum_blocked(how, from, count, start);
}

#endif
