#include "reference/families/interpolation.h"

#include "reference/families/elementwise.h"

enum { INPUT };
enum { CUBIC_WEIGHT_ERROR = 180 }; /* of the four weights along one axis, in roundings */

long double kerf_brought_inside(kerf_beyond beyond, int64_t size, long double x)
{
    if (beyond == KERF_ZEROS_BEYOND)
        return x;
    const long double margin = beyond == KERF_MIRROR_AT_EDGE ? 0.5L : 0;
    const long double span = (long double)(size - 1) + 2 * margin;
    if (beyond != KERF_EDGE_BEYOND && span > 0)
        x = fabsl(remainderl(x + margin, 2 * span)) - margin;
    return fminl(fmaxl(x, 0), (long double)(size - 1));
}

/* From this distance on, a pixel has no weight. */
static long double reach_of(kerf_filter filter)
{
    return filter == KERF_NEAREST ? 0.5L : filter == KERF_LINEAR ? 1 : 2;
}

/* The cubic is Keys's, with a = -0.75. */
static long double weight_at(kerf_filter filter, long double distance)
{
    const long double a = -0.75L;
    const long double d = fabsl(distance);
    if (filter != KERF_CUBIC)
        return fmaxl(0, 1 - d);
    return d <= 1  ? ((a + 2) * d - (a + 3)) * d * d + 1
           : d < 2 ? a * (d - 1) * (d - 2) * (d - 2)
                   : 0;
}

/* One pixel near the coordinates. */
typedef struct {
    double value;
    long double weight;
    bool may_weigh, must_weigh; /* for some of the kernel's coordinates, and for all */
} pixel;

/* The pixels that a kernel may read. */
typedef struct {
    const kerf_reference *reference;
    kerf_filter filter;
    kerf_beyond beyond;
    int axes;
    const int64_t *size;
    const kerf_coordinate *at;
    int64_t plane, first[KERF_MAX_WINDOW_AXES], count[KERF_MAX_WINDOW_AXES];
} neighbours;

static pixel pixel_at(const neighbours *near, const int64_t *step)
{
    const long double reach = reach_of(near->filter);
    pixel result = {0, 1, true, true};
    int64_t position = near->plane;
    bool inside = true;
    for (int axis = 0; axis < near->axes; axis++) {
        const kerf_coordinate x = near->at[axis];
        const int64_t size = near->size[axis];
        int64_t i = near->first[axis] + step[axis];
        result.weight *= weight_at(near->filter, x.exact - i);
        result.may_weigh &= i > x.low - reach && i < x.high + reach;
        result.must_weigh &= i > x.high - 1 && i < x.low + 1;
        if (i < 0 || i >= size)
            i = (int64_t)kerf_brought_inside(near->beyond, size, i);
        inside &= i >= 0 && i < size;
        position = position * size + i;
    }
    result.value = inside ? kerf_scalar_at(near->reference, INPUT, position) : 0;
    return result;
}

/* Any of the pixels, of which there are several only at a tie. */
static kerf_real nearest(const neighbours *near)
{
    int64_t step[KERF_MAX_WINDOW_AXES] = {0};
    kerf_real result = kerf_exact(pixel_at(near, step).value);
    while (kerf_next_index(step, near->count, near->axes))
        result = kerf_either(result, kerf_exact(pixel_at(near, step).value));
    return result;
}

static kerf_real weighted(const neighbours *near, long double unit)
{
    const kerf_arithmetic *arithmetic = &near->reference->arithmetic;
    const bool cubic = near->filter == KERF_CUBIC;
    const int64_t roundings = (cubic ? 10 : 7) * (int64_t)near->axes;
    const long double of_weights = cubic ? CUBIC_WEIGHT_ERROR * unit * near->axes : 0;
    const long double gamma =
        kerf_gamma(arithmetic, roundings) * expl(of_weights) + expm1l(of_weights);
    /* The range of the finite pixels that may have weight, and the largest that may be read. */
    long double least = INFINITY;
    long double most = -INFINITY;
    long double largest = 0;
    kerf_real result = {0};
    int64_t step[KERF_MAX_WINDOW_AXES] = {0};
    do {
        const pixel p = pixel_at(near, step);
        if (isfinite(p.value)) {
            largest = fmaxl(largest, fabs(p.value));
            least = p.may_weigh ? fminl(least, p.value) : least;
            most = p.may_weigh ? fmaxl(most, p.value) : most;
        } else {
            /* A pixel of weight 0 may still meet a product. Cubic weights have both signs. */
            result.alternatives |= cubic ? KERF_MAY_OVERFLOW : KERF_MAY_BE_NAN;
            result.alternatives |= p.may_weigh && !p.must_weigh ? KERF_OPEN : 0;
        }
        result.value += p.may_weigh ? p.weight * p.value : 0;
    } while (kerf_next_index(step, near->count, near->axes));
    if (gamma == INFINITY)
        return kerf_anything();
    /* So may a difference that overflows. */
    if (2 * largest * (1 + gamma) > arithmetic->highest)
        result.alternatives |= KERF_MAY_OVERFLOW;
    if (!isfinite(result.value))
        return result;
    long double drift = 0;
    for (const kerf_coordinate *x = near->at; x < near->at + near->axes; x++)
        drift += fmaxl(x->high - x->exact, x->exact - x->low);
    result.error = (cubic ? 3 : 1) * drift * (most - least) + gamma * largest +
                   (long double)roundings * arithmetic->tiny;
    return result;
}

kerf_real kerf_interpolated(const kerf_reference *reference, kerf_filter filter, kerf_beyond beyond,
                            const int64_t *index, const kerf_coordinate *at, long double unit)
{
    const kerf_tensor *input = &reference->args.tensors[INPUT];
    neighbours near = {
        reference, filter, beyond, input->rank - 2, input->shape + 2, at, kerf_plane(input, index)};
    for (int axis = 0; axis < near.axes; axis++) {
        near.first[axis] = (int64_t)ceill(at[axis].low - reach_of(filter));
        near.count[axis] = (int64_t)floorl(at[axis].high + reach_of(filter)) - near.first[axis] + 1;
    }
    return filter == KERF_NEAREST ? nearest(&near) : weighted(&near, unit);
}

int64_t kerf_interpolation_cost(kerf_filter filter, int axes)
{
    return INT64_C(16) << (filter == KERF_NEAREST ? 0 : filter == KERF_LINEAR ? axes : 2 * axes);
}
