#include "reference/families/pooling.h"

enum { COUNT_INCLUDE_PAD = KERF_FILLED_CEIL_MODE + 1, DIVISOR };
enum { GRAD_OUTPUT, GRAD_INPUT };

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    enum { COST_OF_A_TERM = 8 };
    kerf_shape forward[2];
    const int64_t taps = kerf_pool_shapes(args, args->params[KERF_FILLED_CEIL_MODE].value, forward);
    shapes[GRAD_INPUT] = forward[KERF_POOL_INPUT];
    shapes[GRAD_OUTPUT] = forward[KERF_POOL_OUTPUT];
    return COST_OF_A_TERM * taps;
}

/* grad_input[n, c, x] = sum over the windows that hold x of grad_output[n, c, window] / divisor */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_args *args = &reference->args;
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_windows windows = kerf_windows_of(args, GRAD_INPUT, GRAD_OUTPUT);
    kerf_terms shares = {0};
    kerf_sum undivided = {0};
    int64_t tap[KERF_MAX_WINDOW_AXES] = {0};
    do {
        int64_t at[KERF_MAX_RANK] = {index[0], index[1]};
        if (kerf_window_over(&windows, index + 2, tap, at + 2) < 0)
            continue;
        const double grad = kerf_at(reference, GRAD_OUTPUT, at);
        const int64_t inputs = kerf_window_pool(args, GRAD_INPUT, at).elements;
        const int64_t divisor = args->params[DIVISOR].value ? args->params[DIVISOR].value
                                : args->params[COUNT_INCLUDE_PAD].value
                                    ? kerf_padded_taps(args->params, windows.axes, at + 2)
                                    : inputs;
        kerf_terms_add(arithmetic, &shares,
                       kerf_ratio(arithmetic, kerf_exact(grad), kerf_exact(divisor)));
        kerf_sum_product(&undivided, grad, 1);
    } while (kerf_next_tap(&windows, tap));
    /* A kernel may add first and divide last. That rounds no more often, but overflows sooner. */
    shares.alternatives |= kerf_sum_total(arithmetic, undivided).alternatives;
    return kerf_terms_total(arithmetic, shares);
}

#define AVG_POOL_BACKWARD(axes)                                                         \
    {                                                                                   \
        .name = "avg_pool" #axes "d_backward",                                          \
        .formula = "grad_input = the sum of its shares of the elements of grad_output", \
        .authority = "PyTorch", .dtypes = KERF_FLOATS,                                  \
        .params = (const kerf_param[]){KERF_FILLED_POOL_PARAMS(axes),                   \
                                       KERF_FLAG_PARAM("count_include_pad"),            \
                                       KERF_DIVISOR_PARAM,                              \
                                       {0}},                                            \
        .tensors = kerf_pool_gradient_tensors, .shape = shape, .real = element,         \
    }

const kerf_op kerf_op_avg_pool2d_backward = AVG_POOL_BACKWARD(2);
const kerf_op kerf_op_avg_pool3d_backward = AVG_POOL_BACKWARD(3);
