/* The gradients of nearest and linear resizing. docs/ops/resizing.md derives the bound. */
#include "reference/families/polynomial.h"
#include "reference/families/resize.h"

enum { GRAD_OUTPUT };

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

/* grad_input[i, j] = sum over the outputs of weight(i) * weight(j) * grad_output, for two axes */
static kerf_real gradient(const kerf_reference *reference, const int64_t *index, bool nearest)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const int64_t *size = reference->args.params[KERF_RESIZED_FROM].at;
    const int axes = reference->args.tensors[GRAD_OUTPUT].rank - 2;
    int64_t first[KERF_MAX_WINDOW_AXES] = {0};
    int64_t count[KERF_MAX_WINDOW_AXES] = {0};
    int64_t shares = 1; /* at a border, both of an output's weights may go to the same pixel */
    for (int axis = 0; axis < axes; axis++) {
        const int64_t i = index[2 + axis];
        first[axis] = first_past(reference, nearest, axis, i - !nearest, false);
        count[axis] = first_past(reference, nearest, axis, i + !nearest, true) - first[axis];
        if (count[axis] <= 0)
            return kerf_exact(0);
        shares *= !nearest && (i == 0 || i == size[axis] - 1) ? 2 : 1;
    }
    kerf_polynomial sum = {0};
    int64_t step[KERF_MAX_WINDOW_AXES] = {0};
    do {
        const int64_t at[KERF_MAX_RANK] = {index[0], index[1], first[0] + step[0],
                                           first[1] + step[1], first[2] + step[2]};
        kerf_polynomial term =
            kerf_poly_at(reference, GRAD_OUTPUT, kerf_position(reference, GRAD_OUTPUT, at));
        for (int axis = 0; axis < axes; axis++) {
            const kerf_real w = weight_of(reference, nearest, axis, index[2 + axis], at[2 + axis]);
            if (!isfinite(term.value) && w.value <= w.error)
                return kerf_anything();
            term = kerf_poly_mul(term, kerf_poly_factor(arithmetic, w));
        }
        sum = kerf_poly_add(sum, term);
    } while (kerf_next_index(step, count, axes));
    sum.additions = (sum.additions + 1) * shares - 1;
    return kerf_poly_total(arithmetic, sum);
}

static kerf_real of_nearest(const kerf_reference *reference, const int64_t *index)
{
    return gradient(reference, index, true);
}

static kerf_real of_linear(const kerf_reference *reference, const int64_t *index)
{
    return gradient(reference, index, false);
}

/* clang-format off */
#define BACKWARD(forward, axes, filter, coordinates) { \
    .name = "upsample_" #forward "_backward", \
    .formula = "grad_input = the gradient of upsample_" #forward, \
    .authority = "PyTorch", \
    .dtypes = KERF_FLOATS, \
    .params = (const kerf_param[]){KERF_RESIZE_PARAMS(axes, coordinates), {0}}, \
    .tensors = kerf_pool_gradient_tensors, .shape = shape, .real = (filter)}
/* clang-format on */

const kerf_op kerf_op_upsample_nearest1d_backward =
    BACKWARD(nearest1d, 1, of_nearest, KERF_ASYMMETRIC);
const kerf_op kerf_op_upsample_nearest2d_backward =
    BACKWARD(nearest2d, 2, of_nearest, KERF_ASYMMETRIC);
const kerf_op kerf_op_upsample_nearest3d_backward =
    BACKWARD(nearest3d, 3, of_nearest, KERF_ASYMMETRIC);
const kerf_op kerf_op_upsample_linear1d_backward =
    BACKWARD(linear1d, 1, of_linear, KERF_HALF_PIXEL);
const kerf_op kerf_op_upsample_bilinear2d_backward =
    BACKWARD(bilinear2d, 2, of_linear, KERF_HALF_PIXEL);
const kerf_op kerf_op_upsample_trilinear3d_backward =
    BACKWARD(trilinear3d, 3, of_linear, KERF_HALF_PIXEL);
