/* The gradients of softmax and log_softmax, from the forward pass's output. */
#include "reference/families/exponentials.h"
#include "reference/families/polynomial.h"

enum { GRAD_OUTPUT, OUTPUT, GRAD_INPUT };

static const kerf_operand tensors[] = {[GRAD_OUTPUT] = {.name = "grad_output"},
                                       [OUTPUT] = {.name = "output"},
                                       [GRAD_INPUT] = {"grad_input", KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[GRAD_INPUT] = kerf_ranked_shape(args);
    return kerf_softmax_shape(args, shapes);
}

/* The sum along the line through `index` of grad_output, times output if `weighted`. */
static kerf_polynomial line_sum(const kerf_reference *reference, const int64_t *index,
                                bool weighted)
{
    const kerf_line line = kerf_axis_line(reference, OUTPUT, index);
    kerf_polynomial sum = {0};
    if (kerf_recall(reference, line.origin, &sum, sizeof sum))
        return sum;
    for (int64_t i = 0; i < line.length; i++) {
        const int64_t at = kerf_line_at(&line, i);
        const kerf_polynomial grad = kerf_poly_at(reference, GRAD_OUTPUT, at);
        sum = kerf_poly_add(sum, weighted ? kerf_poly_mul(grad, kerf_poly_at(reference, OUTPUT, at))
                                          : grad);
    }
    kerf_keep(reference, line.origin, &sum, sizeof sum);
    return sum;
}

/* grad_input[i] = output[i] * (grad_output[i] - sum over j of grad_output[j] * output[j]) */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const int64_t at = kerf_position(reference, OUTPUT, index);
    const kerf_polynomial centered =
        kerf_poly_sub(kerf_poly_at(reference, GRAD_OUTPUT, at), line_sum(reference, index, true));
    return kerf_poly_total(&reference->arithmetic,
                           kerf_poly_mul(kerf_poly_at(reference, OUTPUT, at), centered));
}

/* The logarithm of a probability is not positive, and a kernel's exp may rely on that. */
static void constrain_log(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == OUTPUT)
        kerf_force_sign(&args->tensors[tensor], true, bits);
}

/* grad_input[i] = grad_output[i] - exp(output[i]) * sum over j of grad_output[j] */
static kerf_real log_element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const int64_t at = kerf_position(reference, OUTPUT, index);
    const kerf_real probability =
        kerf_softmax_weight(arithmetic, kerf_exact(kerf_scalar_at(reference, OUTPUT, at)), 0);
    const kerf_polynomial share =
        kerf_poly_mul(kerf_poly_factor(arithmetic, probability), line_sum(reference, index, false));
    return kerf_poly_total(arithmetic,
                           kerf_poly_sub(kerf_poly_at(reference, GRAD_OUTPUT, at), share));
}

const kerf_op kerf_op_softmax_backward = {
    .name = "softmax_backward",
    .formula = "grad_input = output * (grad_output - sum(grad_output * output))",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_line_params,
    .tensors = tensors,
    .shape = shape,
    .real = element,
};

const kerf_op kerf_op_log_softmax_backward = {
    .name = "log_softmax_backward",
    .formula = "grad_input = grad_output - exp(output) * sum(grad_output)",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_line_params,
    .tensors = tensors,
    .shape = shape,
    .landmarks = kerf_softmax_landmarks,
    .constrain = constrain_log,
    .real = log_element,
};
