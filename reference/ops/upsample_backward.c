/* The gradients of nearest and bilinear resizing. docs/ops/resizing.md derives the bound. */
#include "reference/families/polynomial.h"
#include "reference/families/resize.h"

enum { GRAD_OUTPUT };
enum { AXES = 2 };

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    return 256 + 128 * kerf_resized_gradient_shape(args, shapes);
}

/* The pixel at which a kernel may take an output to lie, along one axis. */
static kerf_coordinate source_of(const kerf_reference *reference, bool nearest, int axis,
                                 int64_t output)
{
    const kerf_value *p = reference->args.params;
    return nearest ? kerf_resize_nearest(p, axis, output)
                   : kerf_resize_source(p, axis, output, kerf_resize_unit(&reference->arithmetic));
}

/* The first output that may lie at `limit` or past it, or with `surely` that must lie past it. */
static int64_t first_past(const kerf_reference *reference, bool nearest, int axis, int64_t limit,
                          bool surely)
{
    int64_t low = 0;
    for (int64_t high = reference->args.params[KERF_RESIZED_TO].at[axis]; low < high;) {
        const int64_t middle = (low + high) / 2;
        const kerf_coordinate x = source_of(reference, nearest, axis, middle);
        if (surely ? x.low > limit : x.high >= limit)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Of pixel i in an output: max(0, 1 - |x - i|), for any of the kernel's coordinates x. */
static kerf_real weight_of(const kerf_reference *reference, bool nearest, int axis, int64_t i,
                           int64_t output)
{
    const kerf_coordinate x = source_of(reference, nearest, axis, output);
    if (nearest)
        return x.low == x.high ? kerf_exact(1) : (kerf_real){0.5, 0.5, 0};
    const long double drift = fmaxl(x.high - x.exact, x.exact - x.low);
    return (kerf_real){fmaxl(0, 1 - fabsl(x.exact - i)), drift + 2 * reference->arithmetic.unit, 0};
}

/* grad_input[i, j] = sum over the outputs of weight(i) * weight(j) * grad_output */
static kerf_real gradient(const kerf_reference *reference, const int64_t *index, bool nearest)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const int64_t *size = reference->args.params[KERF_RESIZED_FROM].at;
    int64_t first[AXES];
    int64_t end[AXES];
    int64_t shares = 1; /* at a border, both of an output's weights may go to the same pixel */
    for (int axis = 0; axis < AXES; axis++) {
        const int64_t i = index[2 + axis];
        first[axis] = first_past(reference, nearest, axis, i - !nearest, false);
        end[axis] = first_past(reference, nearest, axis, i + !nearest, true);
        shares *= !nearest && (i == 0 || i == size[axis] - 1) ? 2 : 1;
    }
    kerf_polynomial sum = {0};
    int64_t at[KERF_MAX_RANK] = {index[0], index[1]};
    for (at[2] = first[0]; at[2] < end[0]; at[2]++) {
        const kerf_real y = weight_of(reference, nearest, 0, index[2], at[2]);
        for (at[3] = first[1]; at[3] < end[1]; at[3]++) {
            const kerf_real x = weight_of(reference, nearest, 1, index[3], at[3]);
            const kerf_polynomial grad =
                kerf_poly_at(reference, GRAD_OUTPUT, kerf_position(reference, GRAD_OUTPUT, at));
            if (!isfinite(grad.value) && (y.value <= y.error || x.value <= x.error))
                return kerf_anything();
            const kerf_polynomial weight =
                kerf_poly_mul(kerf_poly_factor(arithmetic, y), kerf_poly_factor(arithmetic, x));
            sum = kerf_poly_add(sum, kerf_poly_mul(weight, grad));
        }
    }
    sum.additions = (sum.additions + 1) * shares - 1;
    return kerf_poly_total(arithmetic, sum);
}

static kerf_real of_nearest(const kerf_reference *reference, const int64_t *index)
{
    return gradient(reference, index, true);
}

static kerf_real of_bilinear(const kerf_reference *reference, const int64_t *index)
{
    return gradient(reference, index, false);
}

#define UPSAMPLE_BACKWARD(filter, coordinates)                                                    \
    {                                                                                             \
        .name = "upsample_" #filter "2d_backward",                                                \
        .formula = "grad_input = the gradient of upsample_" #filter "2d", .authority = "PyTorch", \
        .dtypes = KERF_FLOATS,                                                                    \
        .params = (const kerf_param[]){KERF_RESIZE_PARAMS(AXES, coordinates), {0}},               \
        .tensors = kerf_pool_gradient_tensors, .shape = shape, .real = of_##filter,               \
    }

const kerf_op kerf_op_upsample_nearest2d_backward = UPSAMPLE_BACKWARD(nearest, KERF_ASYMMETRIC);
const kerf_op kerf_op_upsample_bilinear2d_backward = UPSAMPLE_BACKWARD(bilinear, KERF_HALF_PIXEL);
