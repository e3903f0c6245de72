#include "reference/families/pooling.h"

const kerf_operand kerf_indexed_pool_tensors[] = {{.name = "input"},
                                                  {.name = "output", .role = KERF_OUTPUT},
                                                  {"indices", KERF_OUTPUT, KERF_I64},
                                                  {0}};

const kerf_operand kerf_pool_gradient_tensors[] = {
    {"grad_output"}, {"grad_input", KERF_OUTPUT}, {0}};

/* A pool in the plane of `index`, with no axis set yet. */
static kerf_pool pool_in(const kerf_tensor *tensor, const int64_t *index)
{
    kerf_pool pool = {tensor->rank - 2, tensor->shape + 2, kerf_plane(tensor, index),
                      .elements = 1};
    for (int axis = 0; axis < pool.axes; axis++)
        pool.origin *= pool.size[axis];
    return pool;
}

/* How many taps of a window that starts at `start` lie before the coordinate `end`. */
static int64_t taps_before(const kerf_value *params, int axis, int64_t start, int64_t end)
{
    const int64_t dilation = params[KERF_DILATION].at[axis];
    return kerf_clamp((end - start + dilation - 1) / dilation, 0, params[KERF_KERNEL].at[axis]);
}

kerf_pool kerf_window_pool(const kerf_args *args, int covered, const int64_t *index)
{
    const kerf_value *p = args->params;
    kerf_pool pool = pool_in(&args->tensors[covered], index);
    for (int axis = 0; axis < pool.axes; axis++) {
        const int64_t start = kerf_window_start(p, axis, index[2 + axis]);
        const int64_t skipped = taps_before(p, axis, start, 0);
        pool.step[axis] = p[KERF_DILATION].at[axis];
        pool.first[axis] = start + skipped * pool.step[axis];
        pool.count[axis] = taps_before(p, axis, start, pool.size[axis]) - skipped;
        pool.elements *= pool.count[axis];
    }
    return pool;
}

int64_t kerf_adaptive_part(int64_t i, int64_t n, int64_t m, int64_t *first)
{
    *first = i * n / m;
    return ((i + 1) * n + m - 1) / m - *first;
}

/* Part `index` of a plane of `tensor` that is divided into `parts`. */
static kerf_pool adaptive_part_of(const kerf_tensor *tensor, const int64_t *parts,
                                  const int64_t *index)
{
    kerf_pool pool = pool_in(tensor, index);
    for (int axis = 0; axis < pool.axes; axis++) {
        pool.step[axis] = 1;
        pool.count[axis] =
            kerf_adaptive_part(index[2 + axis], pool.size[axis], parts[axis], &pool.first[axis]);
        pool.elements *= pool.count[axis];
    }
    return pool;
}

kerf_pool kerf_adaptive_pool(const kerf_args *args, int covered, const int64_t *index)
{
    return adaptive_part_of(&args->tensors[covered], args->params[KERF_RESIZED_TO].at, index);
}

/* Of m pools on n inputs, x lies in those from floor(x m / n) up to ceil((x + 1) m / n). */
kerf_pool kerf_adaptive_pools_over(const kerf_args *args, int pooled, const int64_t *index)
{
    return adaptive_part_of(&args->tensors[pooled], args->params[KERF_RESIZED_FROM].at, index);
}

int64_t kerf_pool_member(const kerf_pool *pool, int64_t member)
{
    int64_t position = 0;
    int64_t stride = 1;
    for (int axis = pool->axes - 1; axis >= 0; axis--) {
        position += (pool->first[axis] + member % pool->count[axis] * pool->step[axis]) * stride;
        member /= pool->count[axis];
        stride *= pool->size[axis];
    }
    return position;
}

bool kerf_pool_holds(const kerf_pool *pool, int64_t position)
{
    for (int64_t member = 0; member < pool->elements; member++)
        if (kerf_pool_member(pool, member) == position)
            return true;
    return false;
}

double kerf_pool_maximum(const kerf_reference *reference, const kerf_pool *pool)
{
    double largest = -INFINITY;
    for (int64_t member = 0; member < pool->elements; member++) {
        const double value = kerf_scalar_at(reference, KERF_POOL_INPUT,
                                            pool->origin + kerf_pool_member(pool, member));
        if (value > largest || isnan(value))
            largest = value;
    }
    return largest;
}

/* What a window of ceil mode has beyond the padding never counts. */
int64_t kerf_padded_taps(const kerf_value *p, int axes, const int64_t *window)
{
    int64_t taps = 1;
    for (int axis = 0; axis < axes; axis++) {
        const int64_t end = p[KERF_INPUT_SIZE].at[axis] + p[KERF_PAD_END].at[axis];
        taps *= p[KERF_PADDING].value == KERF_SAME_PADDING
                    ? p[KERF_KERNEL].at[axis]
                    : taps_before(p, axis, kerf_window_start(p, axis, window[axis]), end);
    }
    return taps;
}

kerf_range kerf_size_of_filled_windows(const kerf_args *args, int axis)
{
    const kerf_value *p = args->params;
    kerf_range range = kerf_size_of_one_window(args, axis);
    if (p[KERF_KERNEL].at[axis] > 1)
        range.min = fmaxl(range.min, p[KERF_DILATION].at[axis]);
    return range;
}

/* A kernel that flushes cannot tell subnormals from zero, nor from each other. */
static bool ties_with(const kerf_reference *reference, long double value, double largest)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    if (isnan(largest))
        return isnan(value) || arithmetic->contract.nan_unspecified;
    if (value == largest)
        return true;
    const long double min_normal = fmaxl(
        arithmetic->min_normal, ldexpl(1, kerf_format_of(reference->args.dtype)->min_exponent));
    return arithmetic->contract.flush_to_zero && fabsl(value) < min_normal &&
           fabs(largest) < min_normal;
}

bool kerf_pool_accepts(const kerf_reference *reference, const kerf_pool *pool,
                       const uint64_t *const *results, const int64_t *index)
{
    const uint64_t result =
        results[reference->output][kerf_position(reference, KERF_POOL_OUTPUT, index)];
    const double largest = kerf_pool_maximum(reference, pool);
    if (reference->output == KERF_POOL_OUTPUT)
        return ties_with(reference, kerf_decode(reference->args.dtype, result), largest);
    const int64_t chosen = (int64_t)result;
    return kerf_pool_holds(pool, chosen) &&
           ties_with(reference, kerf_scalar_at(reference, KERF_POOL_INPUT, pool->origin + chosen),
                     largest);
}

int64_t kerf_resized_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int axes = args->op->params[KERF_RESIZED_FROM].axes;
    int64_t elements = 1;
    shapes[0] = shapes[1] = (kerf_shape){
        .rank = 2 + axes, .size = {p[KERF_RESIZED_BATCH].value, p[KERF_RESIZED_CHANNELS].value}};
    for (int axis = 0; axis < axes; axis++) {
        shapes[0].size[2 + axis] = p[KERF_RESIZED_FROM].at[axis];
        shapes[1].size[2 + axis] = p[KERF_RESIZED_TO].at[axis];
        elements *= shapes[0].size[2 + axis] / kerf_max(shapes[1].size[2 + axis], 1) + 1;
    }
    return elements;
}

int64_t kerf_resized_gradient_shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_shape forward[2];
    kerf_resized_shape(args, forward);
    shapes[0] = forward[1];
    shapes[1] = forward[0];
    int64_t elements = 1;
    for (int axis = 2; axis < forward[0].rank; axis++)
        elements *= forward[1].size[axis] / kerf_max(forward[0].size[axis], 1) + 1;
    return elements;
}
