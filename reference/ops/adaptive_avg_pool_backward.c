#include "reference/families/pooling.h"

enum { GRAD_OUTPUT, GRAD_INPUT };

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    enum { COST_OF_A_TERM = 32 };
    return COST_OF_A_TERM * kerf_resized_gradient_shape(args, shapes);
}

/* grad_input[x] = sum over the pools that hold x of grad_output[pool] / its size. */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const int64_t *n = reference->args.params[KERF_RESIZED_FROM].at;
    const int64_t *m = reference->args.params[KERF_RESIZED_TO].at;
    const kerf_pool over = kerf_adaptive_pools_over(&reference->args, GRAD_OUTPUT, index);
    const int64_t *first = over.first;
    kerf_terms shares = {0};
    int64_t step[KERF_MAX_WINDOW_AXES] = {0};
    do {
        const int64_t at[KERF_MAX_RANK] = {index[0], index[1], first[0] + step[0],
                                           first[1] + step[1], first[2] + step[2]};
        kerf_real share = kerf_exact(kerf_at(reference, GRAD_OUTPUT, at));
        /* A kernel may divide by each axis's extent in turn. */
        for (int axis = 0; axis < over.axes; axis++) {
            const int64_t extent =
                kerf_adaptive_part(at[2 + axis], n[axis], m[axis], &(int64_t){0});
            share = extent > 1 ? kerf_ratio(arithmetic, share, kerf_exact(extent)) : share;
        }
        kerf_terms_add(arithmetic, &shares, share);
    } while (kerf_next_index(step, over.count, over.axes));
    return kerf_terms_total(arithmetic, shares);
}

#define ADAPTIVE_AVG_POOL_BACKWARD(axes)                                                \
    {                                                                                   \
        .name = "adaptive_avg_pool" #axes "d_backward",                                 \
        .formula = "grad_input = the sum of its shares of the elements of grad_output", \
        .authority = "PyTorch", .dtypes = KERF_FLOATS,                                  \
        .params = (const kerf_param[]){KERF_RESIZED_PARAMS(axes), {0}},                 \
        .tensors = kerf_pool_gradient_tensors, .shape = shape, .real = element,         \
    }

const kerf_op kerf_op_adaptive_avg_pool2d_backward = ADAPTIVE_AVG_POOL_BACKWARD(2);
const kerf_op kerf_op_adaptive_avg_pool3d_backward = ADAPTIVE_AVG_POOL_BACKWARD(3);
