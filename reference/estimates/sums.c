#include "reference/estimates/sums.h"

#include "reference/precision.h"
#include "reference/widest.h"

typedef double lanes __attribute__((vector_size(8 * KERF_SUM_LANES)));
typedef int64_t masks __attribute__((vector_size(8 * KERF_SUM_LANES)));

/* Macros, since a function takes such a vector in another way with AVX than without. */
#define ALL(x) ((lanes){(x), (x), (x), (x)})
#define GATHER(from, at) ((lanes){(from)[0][at], (from)[1][at], (from)[2][at], (from)[3][at]})
#define SIZE(x) ((lanes)((masks)(x)&INT64_MAX))
#define CHOOSE(where, x, y) ((lanes)(((masks)(x) & (where)) | ((masks)(y) & ~(where))))
/* False of a number that is too large to tell. */
#define IS_FRACTION(x) ((SIZE(x) < 0x1p51) & ((x) + 0x1.8p52 - 0x1.8p52 != (x)))

typedef struct {
    lanes value, magnitude;
} sums;

KERF_INLINED void add_up(const kerf_summer *s, sums *total)
{
    const double *a[KERF_SUM_LANES];
    const double *b[KERF_SUM_LANES];
    for (int lane = 0; lane < KERF_SUM_LANES; lane++) {
        a[lane] = s->a + s->origins[lane].a;
        b[lane] = s->b ? s->b + s->origins[lane].b : NULL;
    }
    for (int64_t start = 0; !s->b && start < s->start_count; start++) {
        const lanes term = GATHER(a, s->starts[start].a);
        total->value += term;
        total->magnitude += SIZE(term);
    }
    for (int64_t start = 0; s->b && start < s->start_count; start++) {
        kerf_distances at = s->starts[start];
        for (int64_t i = 0; i < s->length; i++, at.a += s->step.a, at.b += s->step.b) {
            const lanes term = GATHER(a, at.a) * GATHER(b, at.b);
            total->value += term;
            total->magnitude += SIZE(term);
        }
    }
}

KERF_INLINED void finish(const kerf_summer *s, const sums *total)
{
    const int64_t terms = s->start_count * s->length + s->has_rest;
    const lanes rest = {s->rests[0], s->rests[1], s->rests[2], s->rests[3]};
    const lanes magnitude = fabs(s->factor) * total->magnitude + SIZE(rest);
    const lanes value = s->factor * total->value + rest;
    const lanes step = magnitude * s->unit;
    /* As kerf_grain_of. */
    const masks bits = (masks)SIZE(rest);
    const lanes grain = CHOOSE((bits << 12) == 0, bits, (lanes)bits - (lanes)(bits & (bits - 1)));
    const masks rounds = IS_FRACTION(total->value) | (step > kerf_grain_of(s->factor)) |
                         (IS_FRACTION(rest) & (step > grain));
    const masks finite = magnitude <= DBL_MAX;
    const lanes error =
        CHOOSE(rounds & finite & -(int64_t)(terms > 0),
               (double)(terms - 1 + s->roundings) * step + (double)terms * s->tiny, ALL(0));
    const masks overflows = finite & (magnitude > s->highest);
    const masks is_nan = ~(SIZE(value) >= 0);
    const masks alternatives = s->nan_unspecified ? (overflows | is_nan) & (int64_t)KERF_OPEN
                                                  : (overflows & (int64_t)KERF_MAY_OVERFLOW) |
                                                        (is_nan & (int64_t)KERF_MAY_BE_NAN);
    const masks limited = (value - error < s->low) | (value + error > s->high);
    const lanes result =
        CHOOSE(value < s->low, ALL(s->low), CHOOSE(value > s->high, ALL(s->high), value));
    const lanes own_error = CHOOSE(limited, ALL(0), error);
    const masks own_alternatives = alternatives & ~limited;
#pragma clang loop unroll(full)
    for (int lane = 0; lane < KERF_SUM_LANES; lane++)
        *s->results[lane] =
            (kerf_estimate){result[lane], own_error[lane], (unsigned)own_alternatives[lane]};
}

KERF_WIDEST static void estimate_lanes(const kerf_summer *summer)
{
    sums total = {{0}, {0}};
    add_up(summer, &total);
    finish(summer, &total);
}

void kerf_summer_flush(kerf_summer *summer)
{
    for (int lane = summer->waiting; lane > 0 && lane < KERF_SUM_LANES; lane++) {
        summer->origins[lane] = summer->origins[0];
        summer->rests[lane] = summer->rests[0];
        summer->results[lane] = summer->results[0];
    }
    if (summer->waiting > 0)
        estimate_lanes(summer);
    summer->waiting = 0;
}

kerf_summer kerf_summer_for(const kerf_reference *reference, const kerf_value *limits)
{
    static const kerf_distances none;
    const double within = 1 - 0x1p-20;
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    return (kerf_summer){.starts = &none,
                         .start_count = 1,
                         .length = 1,
                         .factor = 1,
                         .low = limits ? limits[0].real : -INFINITY,
                         .high = limits ? limits[1].real : INFINITY,
                         .unit = (double)arithmetic->unit * within,
                         .tiny = (double)arithmetic->tiny,
                         .highest = (double)arithmetic->highest / within,
                         .nan_unspecified = arithmetic->contract.nan_unspecified};
}
