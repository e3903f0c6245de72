/* A plugin that brings its own op and reference: a scale, a bias and a ReLU in one pass. */
#include "kerf/op.h"
#include "kerf/target.h"

enum { ROWS, COLUMNS, USED, SCALE };
enum { INPUT, BIAS, OUTPUT };

/* A range may depend on the parameters before it, so every case is valid. */
static kerf_range used_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){0, args->params[COLUMNS].value};
}

static const kerf_param params[] = {[ROWS] = {"rows", KERF_SIZE, .plain = 1},
                                    [COLUMNS] = {"columns", KERF_SIZE, .plain = 1},
                                    [USED] = {"used", KERF_SIZE, .plain = 1, .range = used_range},
                                    [SCALE] = {"scale", KERF_SCALAR, .plain = 1},
                                    {0}};

static const kerf_operand tensors[] = {
    [INPUT] = {"input"}, [BIAS] = {"bias"}, [OUTPUT] = {"output", KERF_OUTPUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[INPUT] = (kerf_shape){2, {p[ROWS].value, p[COLUMNS].value}};
    shapes[BIAS] = (kerf_shape){1, {p[USED].value}};
    shapes[OUTPUT] = (kerf_shape){2, {p[ROWS].value, p[USED].value}};
    return 2; /* terms behind one output element */
}

/* output[i, j] = max(scale * input[i, j] + bias[j], 0). Each step carries its error bound. */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real scale = kerf_exact(reference->args.params[SCALE].real);
    const kerf_real input = kerf_exact(kerf_at(reference, INPUT, index));
    const kerf_real bias = kerf_exact(kerf_at(reference, BIAS, index + 1));
    const kerf_real sum = kerf_add(arithmetic, kerf_mul(arithmetic, scale, input), bias);
    return kerf_limit(arithmetic, sum, 0, INFINITY);
}

static const kerf_op bias_relu = {
    .name = "bias_relu",
    .formula = "output = max(scale * input[:, :used] + bias, 0)",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element,
};

static kerf_status run(const kerf_call *call)
{
    const int64_t columns = kerf_int(call, "columns");
    const int64_t used = kerf_int(call, "used");
    const float scale = (float)kerf_scalar(call, "scale");
    const float *input = kerf_data(call, "input");
    const float *bias = kerf_data(call, "bias");
    float *output = kerf_data(call, "output");
    for (int64_t i = 0, rows = kerf_int(call, "rows"); i < rows; i++) {
        for (int64_t j = 0; j < used; j++) {
            const float sum = scale * input[i * columns + j] + bias[j];
            output[i * used + j] = sum < 0 ? 0 : sum;
        }
    }
    return KERF_OK;
}

static const kerf_op *const ops[] = {&bias_relu, NULL};
static const kerf_kernel kernels[] = {{"bias_relu_f32", "bias_relu", KERF_F32, .run = run}};

const kerf_target kerf_plugin = {KERF_ABI_VERSION, "fused", kernels, KERF_COUNT_OF(kernels),
                                 .ops = ops};
