#include "reference/families/distance.h"
#include "reference/families/moments.h"

static const kerf_operand tensors[] = {
    [KERF_X1] = {"x1"}, [KERF_X2] = {"x2"}, [KERF_DISTANCES] = {"output", KERF_OUTPUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t cost = kerf_distance_shapes(args, shapes);
    return cost * shapes[KERF_X1].size[2];
}

/* output[i, j] = (sum over k of |x1[i, k] - x2[j, k]|^p)^(1/p), or the largest gap for p = inf */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const int64_t count = reference->args.tensors[KERF_X1].shape[2];
    const int64_t a =
        kerf_position(reference, KERF_X1, (int64_t[KERF_MAX_RANK]){index[0], index[1]});
    const int64_t b =
        kerf_position(reference, KERF_X2, (int64_t[KERF_MAX_RANK]){index[0], index[2]});
    return kerf_distance(reference, kerf_distance_order(&reference->args),
                         (kerf_source){KERF_X1, a}, (kerf_source){KERF_X2, b}, count);
}

const kerf_op kerf_op_cdist = {
    .name = "cdist",
    .formula = "output[i, j] = the p-norm of x1[i] - x2[j]",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_distance_params,
    .tensors = tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .real = element,
};
