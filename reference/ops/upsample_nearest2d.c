#include "reference/families/movement.h"
#include "reference/families/resize.h"

enum { INPUT };

static const kerf_param params[] = {KERF_RESIZE_PARAMS(KERF_ASYMMETRIC), {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_resized_shape(args, shapes);
    return 16;
}

/* output[y, x] = the input pixel at the source coordinate, rounded down if that is asymmetric and
 * else to the nearest, with ties up. Coordinates are f32 whatever the dtype. */
static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const long double half = p[KERF_RESIZE_COORDINATES].value == KERF_ASYMMETRIC ? 0 : 0.5L;
    const kerf_coordinate y = kerf_resize_source(p, 0, index[2], FLT_EPSILON / 2);
    const kerf_coordinate x = kerf_resize_source(p, 1, index[3], FLT_EPSILON / 2);
    int64_t at[KERF_MAX_RANK] = {index[0], index[1]};
    for (at[2] = (int64_t)(y.low + half); at[2] <= y.high + half; at[2]++)
        for (at[3] = (int64_t)(x.low + half); at[3] <= x.high + half; at[3]++)
            if (kerf_is_copy_of(reference, results, index, kerf_moved_from(reference, INPUT, at)))
                return true;
    return false;
}

const kerf_op kerf_op_upsample_nearest2d = {
    .name = "upsample_nearest2d",
    .formula = "output = input at another size, from the nearest pixel",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .accepts = accepts,
};
