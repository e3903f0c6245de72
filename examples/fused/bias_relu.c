/* A plugin that brings its own op and reference: a scale, a bias and a ReLU in one pass. */
#include "kerf/op.h"
#include "kerf/target.h"

enum { SCALE };
enum { INPUT, BIAS };

static const kerf_param params[] = {[SCALE] = {"scale", KERF_SCALAR, .plain = 1}, {0}};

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
    .signature = "input[rows, columns] bias[used] -> output[rows, used]",
    .where = "used <= columns",
    .params = params,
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
