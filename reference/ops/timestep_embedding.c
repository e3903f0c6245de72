#include "reference/families/angles.h"

enum { STEPS, PAIRS, PADDED, MAX_PERIOD };
enum { INPUT, OUTPUT };

static const kerf_param params[] = {
    KERF_SIZE_PARAM("steps"),
    KERF_SIZE_PARAM("pairs"),
    KERF_FLAG_PARAM("padded"),
    {"max_period", KERF_SIZE, .plain = 10000, .optional = true, .min = 1},
    {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[INPUT] = (kerf_shape){1, {p[STEPS].value}};
    shapes[OUTPUT] = (kerf_shape){2, {p[STEPS].value, 2 * p[PAIRS].value + p[PADDED].value}};
    return INT64_C(3) * KERF_FUNCTION_COST;
}

/* A row is all cosines, all sines, and a zero if it is padded to an odd length. */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    const int64_t pairs = p[PAIRS].value;
    if (index[1] == 2 * pairs)
        return kerf_exact(0);
    const kerf_real frequency =
        kerf_frequency(arithmetic, (double)p[MAX_PERIOD].value, index[1] % pairs, pairs);
    const kerf_real step = kerf_exact(kerf_scalar_at(reference, INPUT, index[0]));
    return kerf_wave(arithmetic, index[1] < pairs ? cosl : sinl,
                     kerf_mul(arithmetic, step, frequency));
}

const kerf_op kerf_op_timestep_embedding = {
    .name = "timestep_embedding",
    .formula = "output[i] = the cosines, then the sines, of input[i] * max_period^(-j / pairs)",
    .authority = "NumPy",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .real = element,
};
