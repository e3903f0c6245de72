/* The distances between the n rows of one matrix, for the pairs i < j in row-major order. */
#include "reference/families/distance.h"
#include "reference/families/moments.h"

enum { N, K, P };
enum { INPUT, OUTPUT };

static const kerf_param params[] = {
    [N] = KERF_SIZE_PARAM("n"), [K] = KERF_SIZE_PARAM("k"), [P] = KERF_DISTANCE_ORDER_PARAM, {0}};

/* The number of pairs whose first row is below i. */
static int64_t pairs_before(int64_t i, int64_t n)
{
    return i * (2 * n - i - 1) / 2;
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t n = kerf_min(p[N].value, INT32_MAX);
    shapes[INPUT] = (kerf_shape){2, {p[N].value, p[K].value}};
    shapes[OUTPUT] = (kerf_shape){1, {pairs_before(n, n)}};
    return 16 + kerf_distance_cost(kerf_distance_orders[p[P].value]) * p[K].value;
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t n = p[N].value;
    const int64_t k = p[K].value;
    int64_t i = 0;
    for (int64_t step = INT64_C(1) << 30; step > 0; step /= 2)
        if (i + step < n && pairs_before(i + step, n) <= index[0])
            i += step;
    const int64_t j = i + 1 + index[0] - pairs_before(i, n);
    return kerf_distance(reference, kerf_distance_orders[p[P].value], (kerf_source){INPUT, i * k},
                         (kerf_source){INPUT, j * k}, k);
}

const kerf_op kerf_op_pdist = {
    .name = "pdist",
    .formula = "output = the p-norm of input[i] - input[j], for each i < j",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .real = element,
};
