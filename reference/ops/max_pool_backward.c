/* The gradients of max pooling, with windows or adaptive. */
#include "reference/families/pooling.h"

enum { GRAD_OUTPUT, INDICES, GRAD_INPUT };

static const kerf_operand tensors[] = {[GRAD_OUTPUT] = {.name = "grad_output"},
                                       [INDICES] = {"indices", KERF_INPUT, KERF_I64},
                                       [GRAD_INPUT] = {.name = "grad_input", .role = KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_shape forward[2];
    const int64_t taps = kerf_pool_shapes(args, args->params[KERF_FILLED_CEIL_MODE].value, forward);
    shapes[GRAD_INPUT] = forward[KERF_POOL_INPUT];
    shapes[GRAD_OUTPUT] = shapes[INDICES] = forward[KERF_POOL_OUTPUT];
    return taps;
}

static int64_t adaptive_shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t pools = kerf_resized_gradient_shape(args, shapes);
    shapes[GRAD_INPUT] = shapes[1];
    shapes[INDICES] = shapes[GRAD_OUTPUT];
    return 16 + pools;
}

/* Each index lies in its own window, as the forward pass leaves it. */
static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor != INDICES)
        return;
    int64_t index[KERF_MAX_RANK] = {0};
    do {
        const kerf_pool pool = args->op->shape == adaptive_shape
                                   ? kerf_adaptive_pool(args, GRAD_INPUT, index)
                                   : kerf_window_pool(args, GRAD_INPUT, index);
        if (!kerf_pool_holds(&pool, (int64_t)*bits))
            *bits = (uint64_t)kerf_pool_member(&pool, (int64_t)(*bits % (uint64_t)pool.elements));
        bits++;
    } while (kerf_next_index(index, args->tensors[INDICES].shape, args->tensors[INDICES].rank));
}

/* Windows that share one stored index need not all hold it. A kernel that scatters by index and
 * one that searches the windows then differ. */
static bool windows_share_indices(const kerf_tensor *indices)
{
    for (int axis = 2; axis < indices->rank; axis++)
        if (indices->strides[axis] == 0 && indices->shape[axis] > 1)
            return true;
    return false;
}

/* grad_input[n, c, x] = the sum of grad_output[n, c, window] over the windows whose index is x */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_args *args = &reference->args;
    if (windows_share_indices(&args->tensors[INDICES]))
        return kerf_anything();
    const kerf_windows windows = kerf_windows_of(args, GRAD_INPUT, GRAD_OUTPUT);
    const int64_t first = kerf_plane(&args->tensors[GRAD_OUTPUT], index) * windows.plane_windows;
    const uint64_t own =
        (uint64_t)(kerf_position(reference, GRAD_INPUT, index) % windows.plane_size);
    kerf_sum sum = {0};
    int64_t tap[KERF_MAX_WINDOW_AXES] = {0};
    do {
        int64_t window[KERF_MAX_WINDOW_AXES];
        const int64_t at = kerf_window_over(&windows, index + 2, tap, window);
        if (at >= 0 && kerf_integer_at(reference, INDICES, first + at) == own)
            kerf_sum_product(&sum, kerf_scalar_at(reference, GRAD_OUTPUT, first + at), 1);
    } while (kerf_next_tap(&windows, tap));
    return kerf_sum_total(&reference->arithmetic, sum);
}

static kerf_real adaptive_element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_args *args = &reference->args;
    if (windows_share_indices(&args->tensors[INDICES]))
        return kerf_anything();
    int64_t own = 0;
    for (int axis = 2; axis < args->tensors[GRAD_INPUT].rank; axis++)
        own = own * args->tensors[GRAD_INPUT].shape[axis] + index[axis];
    const kerf_pool over = kerf_adaptive_pools_over(args, GRAD_OUTPUT, index);
    kerf_sum sum = {0};
    for (int64_t member = 0; member < over.elements; member++) {
        const int64_t at = over.origin + kerf_pool_member(&over, member);
        if (kerf_integer_at(reference, INDICES, at) == (uint64_t)own)
            kerf_sum_product(&sum, kerf_scalar_at(reference, GRAD_OUTPUT, at), 1);
    }
    return kerf_sum_total(&reference->arithmetic, sum);
}

#define MAX_POOL_BACKWARD(axes)                                                                 \
    {                                                                                           \
        .name = "max_pool" #axes "d_backward",                                                  \
        .formula =                                                                              \
            "grad_input = the sum of the elements of grad_output whose indices point there",    \
        .authority = "PyTorch", .dtypes = KERF_FLOATS,                                          \
        .params = (const kerf_param[]){KERF_FILLED_POOL_PARAMS(axes), {0}}, .tensors = tensors, \
        .shape = shape, .constrain = constrain, .real = element,                                \
    }

const kerf_op kerf_op_max_pool2d_backward = MAX_POOL_BACKWARD(2);
const kerf_op kerf_op_max_pool3d_backward = MAX_POOL_BACKWARD(3);

/* clang-format off */
#define ADAPTIVE_BACKWARD(axes) { \
    .name = "adaptive_max_pool" #axes "d_backward", \
    .formula = "grad_input = the sum of the elements of grad_output whose indices point there", \
    .authority = "PyTorch", \
    .dtypes = KERF_FLOATS, \
    .params = (const kerf_param[]){KERF_RESIZED_PARAMS(axes), {0}}, \
    .tensors = tensors, .shape = adaptive_shape, .constrain = constrain, .real = adaptive_element}
/* clang-format on */

const kerf_op kerf_op_adaptive_max_pool2d_backward = ADAPTIVE_BACKWARD(2);
const kerf_op kerf_op_adaptive_max_pool3d_backward = ADAPTIVE_BACKWARD(3);
