/* Linear resizing along one to three axes, and cubic resizing along two. */
#include "reference/families/interpolation.h"

static int64_t linear_shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_resized_shape(args, shapes);
    return kerf_interpolation_cost(KERF_LINEAR, shapes[0].rank - 2);
}

static int64_t cubic_shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_resized_shape(args, shapes);
    return kerf_interpolation_cost(KERF_CUBIC, shapes[0].rank - 2);
}

/* output = sum over the pixels near the coordinate of weight(y - i) * weight(x - j) * input[i, j]
 */
static kerf_real resized(const kerf_reference *reference, const int64_t *index, kerf_filter filter)
{
    const long double unit = kerf_resize_unit(&reference->arithmetic);
    kerf_coordinate at[KERF_MAX_WINDOW_AXES];
    for (int axis = 0; axis < reference->args.tensors[0].rank - 2; axis++)
        at[axis] = (filter == KERF_CUBIC ? kerf_resize_point : kerf_resize_source)(
            reference->args.params, axis, index[2 + axis], unit);
    return kerf_interpolated(reference, filter, KERF_EDGE_BEYOND, index, at, unit);
}

static kerf_real linear(const kerf_reference *reference, const int64_t *index)
{
    return resized(reference, index, KERF_LINEAR);
}

static kerf_real cubic(const kerf_reference *reference, const int64_t *index)
{
    return resized(reference, index, KERF_CUBIC);
}

#define UPSAMPLE(label, axes, filter, pixels, checked_by)                               \
    {                                                                                   \
        .name = (label),                                                                \
        .formula = "output = input at another size, from the " pixels " pixels around", \
        .authority = (checked_by), .dtypes = KERF_FLOATS,                               \
        .params = (const kerf_param[]){KERF_RESIZE_PARAMS(axes, KERF_HALF_PIXEL), {0}}, \
        .tensors = kerf_unary_tensors, .shape = filter##_shape, .real = (filter),       \
    }

const kerf_op kerf_op_upsample_linear1d =
    UPSAMPLE("upsample_linear1d", 1, linear, "two", "PyTorch");
const kerf_op kerf_op_upsample_bilinear2d =
    UPSAMPLE("upsample_bilinear2d", 2, linear, "four", "ONNX, PyTorch");
const kerf_op kerf_op_upsample_trilinear3d =
    UPSAMPLE("upsample_trilinear3d", 3, linear, "eight", "PyTorch");
const kerf_op kerf_op_upsample_bicubic2d =
    UPSAMPLE("upsample_bicubic2d", 2, cubic, "sixteen", "ONNX, PyTorch");
