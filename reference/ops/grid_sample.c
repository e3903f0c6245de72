/* Each output pixel is the input at a point of `grid`, whose last axis holds x, y and then z. There
 * -1 and 1 are the input's outer edges, or with `align_corners` the centres of its outer pixels. */
#include "reference/families/interpolation.h"

enum { MODE = KERF_RESIZED_END, PADDING, ALIGN_CORNERS };
enum { INPUT, GRID, OUTPUT };

/* In the orders of kerf_filter and kerf_beyond. */
static const char *const modes2[] = {"linear", "nearest", "cubic", NULL};
static const char *const modes3[] = {"linear", "nearest", NULL};
static const char *const paddings[] = {"zeros", "border", "reflection", NULL};

static const kerf_operand tensors[] = {{"input"}, {"grid"}, {"output", KERF_OUTPUT}, {0}};

static const double landmarks[] = {1, 3, 0};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_resized_shape(args, shapes);
    const int axes = shapes[INPUT].rank - 2;
    shapes[OUTPUT] = shapes[GRID];
    for (int axis = 1; axis <= axes; axis++)
        shapes[GRID].size[axis] = shapes[OUTPUT].size[axis + 1];
    shapes[GRID].size[axes + 1] = axes;
    return 32 + kerf_interpolation_cost((kerf_filter)args->params[MODE].value, axes);
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int axes = reference->args.tensors[INPUT].rank - 2;
    const bool aligned = p[ALIGN_CORNERS].value;
    const bool mirrors = p[PADDING].value == KERF_MIRROR_AT_EDGE;
    const kerf_beyond beyond =
        mirrors && aligned ? KERF_MIRROR_AT_CENTRE : (kerf_beyond)p[PADDING].value;
    int64_t point[KERF_MAX_RANK] = {index[0]};
    for (int axis = 0; axis < axes; axis++)
        point[1 + axis] = index[2 + axis];
    kerf_coordinate at[KERF_MAX_WINDOW_AXES];
    for (int axis = 0; axis < axes; axis++) {
        const int64_t size = p[KERF_RESIZED_FROM].at[axis];
        point[1 + axes] = axes - 1 - axis;
        const long double g = kerf_at(reference, GRID, point);
        long double x = aligned ? (g + 1) * (size - 1) / 2 : ((g + 1) * size - 1) / 2;
        const long double error = kerf_gamma(&reference->arithmetic, mirrors ? 8 : 4) *
                                  ((fabsl(g) + 1) * size / 2 + (mirrors ? 2 * size : 1));
        /* Such a coordinate names no pixel, or none that an int holds. */
        if (!(error < 0.5 && fabsl(x) < 0x1p30))
            return kerf_anything();
        /* A cubic brings each of its taps inside instead. */
        if (p[MODE].value != KERF_CUBIC)
            x = kerf_brought_inside(beyond, size, x);
        at[axis] = (kerf_coordinate){x, x - error, x + error};
    }
    return kerf_interpolated(reference, (kerf_filter)p[MODE].value, beyond, index, at,
                             reference->arithmetic.unit);
}

/* clang-format off */
#define GRID_SAMPLE(axes, checked_by) { \
    .name = "grid_sample" #axes "d", \
    .formula = "output = input at the points of grid", \
    .authority = (checked_by), \
    .dtypes = KERF_FLOATS, \
    .params = (const kerf_param[]){ \
        KERF_RESIZED_PARAMS(axes), \
        {"mode", KERF_CHOICE, .optional = true, .choices = modes##axes}, \
        {"padding", KERF_CHOICE, .optional = true, .choices = paddings}, \
        KERF_FLAG_PARAM("align_corners"), {0}}, \
    .tensors = tensors, .shape = shape, .landmarks = landmarks, .real = element}
/* clang-format on */

const kerf_op kerf_op_grid_sample2d = GRID_SAMPLE(2, "ONNX, PyTorch");
const kerf_op kerf_op_grid_sample3d = GRID_SAMPLE(3, "PyTorch");
