#include "reference/families/movement.h"
#include "reference/families/resize.h"

enum { INPUT };

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_resized_shape(args, shapes);
    return 16;
}

/* output = the input pixel that is nearest along each axis */
static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    const int axes = reference->args.tensors[INPUT].rank - 2;
    int64_t first[KERF_MAX_WINDOW_AXES] = {0};
    int64_t count[KERF_MAX_WINDOW_AXES] = {0};
    int64_t step[KERF_MAX_WINDOW_AXES] = {0};
    for (int axis = 0; axis < axes; axis++) {
        const kerf_coordinate x =
            kerf_resize_nearest(reference->args.params, axis, index[2 + axis]);
        first[axis] = (int64_t)x.low;
        count[axis] = (int64_t)(x.high - x.low) + 1;
    }
    do {
        const int64_t at[KERF_MAX_RANK] = {index[0], index[1], first[0] + step[0],
                                           first[1] + step[1], first[2] + step[2]};
        if (kerf_is_copy_of(reference, results, index, kerf_moved_from(reference, INPUT, at)))
            return true;
    } while (kerf_next_index(step, count, axes));
    return false;
}

#define UPSAMPLE_NEAREST(axes, checked_by)                                              \
    {                                                                                   \
        .name = "upsample_nearest" #axes "d",                                           \
        .formula = "output = input at another size, from the nearest pixel",            \
        .authority = (checked_by), .dtypes = KERF_ALL_DTYPES,                           \
        .params = (const kerf_param[]){KERF_RESIZE_PARAMS(axes, KERF_ASYMMETRIC), {0}}, \
        .tensors = kerf_unary_tensors, .shape = shape, .accepts = accepts,              \
    }

const kerf_op kerf_op_upsample_nearest1d = UPSAMPLE_NEAREST(1, "PyTorch");
const kerf_op kerf_op_upsample_nearest2d = UPSAMPLE_NEAREST(2, "ONNX, PyTorch");
const kerf_op kerf_op_upsample_nearest3d = UPSAMPLE_NEAREST(3, "PyTorch");
