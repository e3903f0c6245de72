/* The losses that compare each element with a probability or a label, and their gradients. */
#include "reference/families/activation.h"
#include "reference/families/line.h"
#include "reference/families/loss.h"

enum {
    INPUT = KERF_LOSS_INPUT,
    TARGET = KERF_LOSS_TARGET,
    WEIGHT = KERF_LOSS_WEIGHT,
    POS_WEIGHT = KERF_LOSS_POS_WEIGHT
};

/* A size past 1 becomes its reciprocal. */
static void make_probabilities(const kerf_tensor *tensor, uint64_t *bits)
{
    for (int64_t i = kerf_elements(tensor) - 1; i >= 0; i--) {
        const long double size = fabsl(kerf_decode(tensor->dtype, bits[i]));
        bits[i] = kerf_encode(tensor->dtype, isnan(size) ? 0.5L : size > 1 ? 1 / size : size);
    }
}

static void constrain_both(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == INPUT || tensor == TARGET)
        make_probabilities(&args->tensors[tensor], bits);
}

static void constrain_logits(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == TARGET)
        make_probabilities(&args->tensors[tensor], bits);
    if (tensor == POS_WEIGHT)
        kerf_force_sign(&args->tensors[tensor], false, bits);
}

/* weight * (target * pos_weight * if_one + (1 - target) * if_zero) */
static kerf_real mixed(const kerf_arithmetic *arithmetic, const long double *x, kerf_real if_one,
                       kerf_real if_zero)
{
    const kerf_real one =
        KERF_PRODUCT_OF(arithmetic, kerf_exact(x[TARGET]), kerf_exact(x[POS_WEIGHT]), if_one);
    const kerf_real zero =
        kerf_mul(arithmetic, kerf_difference_of(arithmetic, 1, x[TARGET]), if_zero);
    return kerf_mul(arithmetic, kerf_exact(x[WEIGHT]), kerf_add(arithmetic, one, zero));
}

/* As PyTorch defines it, a logarithm is at least -100. */
static kerf_real surprise(const kerf_arithmetic *arithmetic, long double logarithm)
{
    return kerf_function(arithmetic, fminl(-logarithm, 100));
}

static kerf_real binary_cross_entropy_term(const kerf_reference *reference, const long double *x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    return mixed(arithmetic, x, surprise(arithmetic, logl(x[INPUT])),
                 surprise(arithmetic, log1pl(-x[INPUT])));
}

/* (input - target) / max(input * (1 - input), 1e-12). PyTorch holds that limit as an f32. */
static kerf_real binary_cross_entropy_gradient(const kerf_reference *reference,
                                               const long double *x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const long double spread = x[INPUT] * (1 - x[INPUT]);
    const kerf_real divisor = kerf_either(kerf_rounded(arithmetic, fmaxl(spread, 1e-12L), 1),
                                          kerf_rounded(arithmetic, fmaxl(spread, 1e-12F), 1));
    return kerf_loss_gradient(reference, x, kerf_difference_of(arithmetic, x[INPUT], x[TARGET]),
                              kerf_inverse_of(arithmetic, divisor));
}

/* 1 + (pos_weight - 1) * target, or pos_weight * target + 1 - target. */
static kerf_real both_weights(const kerf_arithmetic *arithmetic, const long double *x)
{
    if (x[POS_WEIGHT] == 1)
        return kerf_exact(1);
    const kerf_real target = kerf_exact(x[TARGET]);
    const kerf_real more =
        kerf_mul(arithmetic, kerf_difference_of(arithmetic, x[POS_WEIGHT], 1), target);
    const kerf_real positive = kerf_mul(arithmetic, kerf_exact(x[POS_WEIGHT]), target);
    return kerf_either(
        kerf_one_plus(arithmetic, more),
        kerf_add(arithmetic, kerf_one_plus(arithmetic, positive), kerf_negated(target)));
}

/* As defined, or with one softplus: (1 - target) * input + both_weights * softplus(-input), whose
 * first product may be multiplied out. */
static kerf_real binary_cross_entropy_with_logits_term(const kerf_reference *reference,
                                                       const long double *x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    if (isinf(x[INPUT]))
        return kerf_anything();
    const kerf_real logit = kerf_exact(x[INPUT]);
    const kerf_real if_one = kerf_soft_maximum(arithmetic, kerf_negated(logit));
    const kerf_real linear = kerf_either(
        kerf_mul(arithmetic, kerf_difference_of(arithmetic, 1, x[TARGET]), logit),
        kerf_add(arithmetic, logit, kerf_mul(arithmetic, kerf_exact(-x[TARGET]), logit)));
    const kerf_real folded =
        kerf_add(arithmetic, linear, kerf_mul(arithmetic, both_weights(arithmetic, x), if_one));
    return kerf_either(mixed(arithmetic, x, if_one, kerf_soft_maximum(arithmetic, logit)),
                       kerf_mul(arithmetic, kerf_exact(x[WEIGHT]), folded));
}

/* both_weights * sigmoid(input) - pos_weight * target */
static kerf_real binary_cross_entropy_with_logits_gradient(const kerf_reference *reference,
                                                           const long double *x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    kerf_real weights = both_weights(arithmetic, x);
    /* A pos_weight of 1 that is given takes its two roundings too. */
    weights.error = fmaxl(weights.error, 3 * arithmetic->unit * x[TARGET]);
    const kerf_real slope = kerf_add(
        arithmetic, kerf_mul(arithmetic, weights, kerf_logistic(arithmetic, kerf_exact(x[INPUT]))),
        kerf_mul(arithmetic, kerf_exact(-x[POS_WEIGHT]), kerf_exact(x[TARGET])));
    return kerf_loss_gradient(reference, x, slope, kerf_exact(1));
}

static void constrain_labels(const kerf_args *args, int tensor, uint64_t *bits)
{
    for (int64_t i = 0; tensor == TARGET && i < kerf_elements(&args->tensors[tensor]); i++)
        bits[i] = kerf_encode(args->dtype, kerf_decode(args->dtype, bits[i]) < 0 ? -1 : 1);
}

static kerf_real soft_margin_loss_term(const kerf_reference *reference, const long double *x)
{
    return kerf_soft_maximum(&reference->arithmetic, kerf_exact(-x[TARGET] * x[INPUT]));
}

static kerf_real soft_margin_loss_gradient(const kerf_reference *reference, const long double *x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real share = kerf_logistic(arithmetic, kerf_exact(-x[TARGET] * x[INPUT]));
    return kerf_loss_gradient(reference, x, share, kerf_exact(-x[TARGET]));
}

static bool has_log_target(const kerf_args *args)
{
    return args->params[KERF_LOSS_OWN_PARAM].value;
}

static void constrain_distribution(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == TARGET && has_log_target(args))
        kerf_force_sign(&args->tensors[tensor], true, bits);
    else if (tensor == TARGET)
        make_probabilities(&args->tensors[tensor], bits);
}

static kerf_real target_probability(const kerf_reference *reference, const long double *x)
{
    const kerf_real target = kerf_exact(x[TARGET]);
    return has_log_target(&reference->args) ? kerf_exponential(&reference->arithmetic, target)
                                            : target;
}

/* p * (ln(p) - input), which may be multiplied out. A p of 0 gives 0, or NaN beside an infinity. */
static kerf_real kl_div_term(const kerf_reference *reference, const long double *x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real p = target_probability(reference, x);
    const kerf_real log_p = has_log_target(&reference->args)
                                ? kerf_exact(x[TARGET])
                                : kerf_function(arithmetic, logl(x[TARGET]));
    if (log_p.value == -INFINITY)
        return (kerf_real){0, 0, isfinite(x[INPUT]) && isfinite(x[TARGET]) ? 0 : KERF_MAY_BE_NAN};
    const kerf_real minus_log_q = kerf_exact(-x[INPUT]);
    return kerf_either(
        kerf_mul(arithmetic, p, kerf_add(arithmetic, log_p, minus_log_q)),
        kerf_add(arithmetic, kerf_mul(arithmetic, p, log_p), kerf_mul(arithmetic, p, minus_log_q)));
}

static kerf_real kl_div_gradient(const kerf_reference *reference, const long double *x)
{
    return kerf_loss_gradient(reference, x, target_probability(reference, x), kerf_exact(-1));
}

static const kerf_param plain_params[] = {KERF_LOSS_PARAMS, {0}};
static const kerf_param kl_params[] = {KERF_LOSS_PARAMS, KERF_FLAG_PARAM("log_target"), {0}};
static const kerf_param weighted_params[] = {KERF_LOSS_PARAMS, KERF_FLAG_PARAM("has_weight"), {0}};
static const kerf_param logit_params[] = {
    KERF_LOSS_PARAMS, KERF_FLAG_PARAM("has_weight"), KERF_FLAG_PARAM("has_pos_weight"), {0}};

KERF_LOSS_TENSORS(pair, {"input"}, {"target"});
KERF_LOSS_TENSORS(weighted, {"input"}, {"target"}, {"weight"});
KERF_LOSS_TENSORS(logits, {"input"}, {"target"}, {"weight"}, {"pos_weight"});

/* The ends of the domain, and where the two limits take over. */
static const double probability_marks[] = {1, 0.5, 1e-12, 3.720075976020836e-44, 0};

KERF_LOSS_OPS(binary_cross_entropy, weighted,
              "-weight * (target * ln(input) + (1 - target) * ln(1 - input))",
              .params = weighted_params, .constrain = constrain_both,
              .landmarks = probability_marks);
KERF_LOSS_OPS(binary_cross_entropy_with_logits, logits,
              "weight * (pos_weight * target * softplus(-input) + (1 - target) * softplus(input))",
              .params = logit_params, .constrain = constrain_logits,
              .landmarks = kerf_activation_landmarks);
KERF_LOSS_OPS(soft_margin_loss, pair, "ln(1 + e^(-target * input))", .params = plain_params,
              .constrain = constrain_labels, .landmarks = kerf_activation_landmarks);
KERF_LOSS_OPS(kl_div, pair, "target * (ln(target) - input)", .params = kl_params,
              .constrain = constrain_distribution);
