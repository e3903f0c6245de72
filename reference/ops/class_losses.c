/* nll_loss and cross_entropy, and their gradients. The input has its classes along an axis, and the
 * target names one class for each sample: each position on the other axes. */
#include "reference/families/activation.h"
#include "reference/families/exponentials.h"
#include "reference/families/loss.h"

enum { RANK, SHAPE, AXIS, REDUCTION, HAS_WEIGHT, HAS_IGNORE_INDEX, IGNORE_INDEX, LABEL_SMOOTHING };
enum { INPUT, TARGET, WEIGHT, OUTPUT, GRAD_OUTPUT = OUTPUT, GRAD_INPUT };
enum { DIVISOR_KEY = -1, WEIGHTS_KEY = -2 };

/* It reads the first tensor, along the axis that the third parameter names. */
extern const kerf_op kerf_op_log_softmax;

static int class_axis(const kerf_args *args)
{
    /* An invalid case may have an axis that the shape lacks. */
    return (int)kerf_clamp(kerf_line_axis(args), 0, KERF_MAX_RANK - 1);
}

static int64_t class_count(const kerf_args *args)
{
    return args->params[SHAPE].at[class_axis(args)];
}

static kerf_range ignore_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){-100, args->params[HAS_IGNORE_INDEX].value ? class_count(args) : -100};
}

static kerf_range smoothing_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0, 1};
}

#define PARAMS                                                                         \
    KERF_RANK_PARAM(1), KERF_NONEMPTY_SHAPE_PARAM, KERF_LINE_AXIS_PARAM,               \
        KERF_LOSS_REDUCTION_PARAM, KERF_FLAG_PARAM("has_weight"),                      \
        KERF_FLAG_PARAM("has_ignore_index"),                                           \
        [IGNORE_INDEX] = {"ignore_index", KERF_COUNT, .plain = -100, .optional = true, \
                          .range = ignore_range}

static const kerf_param nll_params[] = {PARAMS, {0}};
static const kerf_param entropy_params[] = {
    PARAMS, {"label_smoothing", KERF_SCALAR, .optional = true, .range = smoothing_range}, {0}};

KERF_LOSS_TENSORS(tensors, {"input"}, {"target", .dtype = KERF_I64}, {"weight"});

static bool is_ignored(const kerf_args *args, int64_t target)
{
    return args->params[HAS_IGNORE_INDEX].value && target == args->params[IGNORE_INDEX].value;
}

/* Targets become classes, or the ignored index if they are negative. No weight is negative. */
static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == WEIGHT)
        kerf_force_sign(&args->tensors[tensor], false, bits);
    for (int64_t i = 0; tensor == TARGET && i < kerf_elements(&args->tensors[tensor]); i++) {
        const int64_t target = (int64_t)bits[i];
        if (args->params[HAS_IGNORE_INDEX].value && target < 0)
            bits[i] = (uint64_t)args->params[IGNORE_INDEX].value;
        else if (!is_ignored(args, target))
            bits[i] %= (uint64_t)class_count(args);
    }
}

static int64_t forward_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_shape input = shapes[INPUT] = kerf_ranked_shape(args);
    const bool reduced = args->params[REDUCTION].value != KERF_LOSS_NONE;
    int64_t cost = kerf_capped_product(KERF_EXP_COST, class_count(args));
    shapes[TARGET] = (kerf_shape){0};
    for (int axis = 0; axis < input.rank; axis++) {
        if (axis != class_axis(args)) {
            shapes[TARGET].size[shapes[TARGET].rank++] = input.size[axis];
            cost = kerf_capped_product(cost, reduced ? input.size[axis] : 1);
        }
    }
    shapes[WEIGHT] = (kerf_shape){1, {args->params[HAS_WEIGHT].value ? class_count(args) : 0}};
    shapes[OUTPUT] = reduced ? (kerf_shape){0} : shapes[TARGET];
    return cost;
}

static int64_t backward_shape(const kerf_args *args, kerf_shape *shapes)
{
    forward_shape(args, shapes);
    shapes[GRAD_INPUT] = shapes[INPUT];
    return KERF_EXP_COST;
}

static bool takes_logits(const kerf_reference *reference)
{
    return reference->args.op->params == entropy_params;
}

static long double smoothing_of(const kerf_reference *reference)
{
    return takes_logits(reference) ? reference->args.params[LABEL_SMOOTHING].real : 0;
}

static int64_t target_of(const kerf_reference *reference, int64_t sample)
{
    return (int64_t)kerf_integer_at(reference, TARGET, sample);
}

static kerf_real weight_of(const kerf_reference *reference, int64_t label)
{
    const bool weighted = reference->args.params[HAS_WEIGHT].value;
    return kerf_exact(weighted ? kerf_scalar_at(reference, WEIGHT, label) : 1);
}

/* What label smoothing leaves to the target, and what it gives to each class. */
static kerf_real kept_share(const kerf_reference *reference)
{
    return kerf_difference_of(&reference->arithmetic, 1, smoothing_of(reference));
}

static kerf_real even_share(const kerf_reference *reference)
{
    return kerf_ratio(&reference->arithmetic, kerf_exact(smoothing_of(reference)),
                      kerf_exact(class_count(&reference->args)));
}

/* The divisor of a mean: the sum of the weights of the targets that count. */
static kerf_real mean_divisor(const kerf_reference *reference)
{
    kerf_real divisor;
    if (kerf_recall(reference, DIVISOR_KEY, &divisor, sizeof divisor))
        return divisor;
    kerf_loss_terms weights = {0};
    for (int64_t sample = kerf_elements(&reference->args.tensors[TARGET]) - 1; sample >= 0;
         sample--)
        if (!is_ignored(&reference->args, target_of(reference, sample)))
            kerf_loss_add(&reference->arithmetic, &weights,
                          weight_of(reference, target_of(reference, sample)));
    divisor = kerf_loss_sum(&reference->arithmetic, weights);
    kerf_keep(reference, DIVISOR_KEY, &divisor, sizeof divisor);
    return divisor;
}

static kerf_real sum_of_weights(const kerf_reference *reference)
{
    kerf_real sum;
    if (kerf_recall(reference, WEIGHTS_KEY, &sum, sizeof sum))
        return sum;
    kerf_terms weights = {0};
    for (int64_t label = 0; label < class_count(&reference->args); label++)
        kerf_terms_add(&reference->arithmetic, &weights, weight_of(reference, label));
    sum = kerf_terms_total(&reference->arithmetic, weights);
    kerf_keep(reference, WEIGHTS_KEY, &sum, sizeof sum);
    return sum;
}

static kerf_real log_probability(const kerf_reference *reference, int64_t sample, int64_t label)
{
    const kerf_tensor *input = &reference->args.tensors[INPUT];
    int64_t index[KERF_MAX_RANK] = {0};
    for (int axis = input->rank - 1; axis >= 0; axis--) {
        const bool of_classes = axis == class_axis(&reference->args);
        index[axis] = of_classes ? label : sample % input->shape[axis];
        sample /= of_classes ? 1 : input->shape[axis];
    }
    return takes_logits(reference) ? kerf_op_log_softmax.real(reference, index)
                                   : kerf_exact(kerf_at(reference, INPUT, index));
}

static kerf_real weighted_surprise(const kerf_reference *reference, int64_t sample, int64_t label)
{
    return kerf_mul(&reference->arithmetic, weight_of(reference, label),
                    kerf_negated(log_probability(reference, sample, label)));
}

/* -kept_share * weight[t] * log_p[t] - even_share * the sum over c of weight[c] * log_p[c] */
static void add_sample(const kerf_reference *reference, int64_t sample, kerf_loss_terms *loss)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const int64_t target = target_of(reference, sample);
    if (is_ignored(&reference->args, target))
        return;
    const kerf_real own = weighted_surprise(reference, sample, target);
    if (smoothing_of(reference) == 0) {
        kerf_loss_add(arithmetic, loss, own);
        return;
    }
    kerf_terms all = {0};
    for (int64_t label = 0; label < class_count(&reference->args); label++)
        kerf_terms_add(arithmetic, &all, weighted_surprise(reference, sample, label));
    kerf_loss_add(arithmetic, loss, KERF_PRODUCT_OF(arithmetic, kept_share(reference), own));
    kerf_loss_add(
        arithmetic, loss,
        KERF_PRODUCT_OF(arithmetic, even_share(reference), kerf_terms_total(arithmetic, all)));
    /* The samples may be added up before their shares are applied. */
    if (all.magnitude * (long double)kerf_elements(&reference->args.tensors[TARGET]) >
        arithmetic->highest)
        loss->terms.alternatives |= KERF_MAY_OVERFLOW;
}

static kerf_real forward(const kerf_reference *reference, const int64_t *index)
{
    const int64_t reduction = reference->args.params[REDUCTION].value;
    const bool reduced = reduction != KERF_LOSS_NONE;
    const int64_t first = reduced ? 0 : kerf_position(reference, TARGET, index);
    const int64_t end = reduced ? kerf_elements(&reference->args.tensors[TARGET]) : first + 1;
    kerf_loss_terms loss = {0};
    for (int64_t sample = first; sample < end; sample++)
        add_sample(reference, sample, &loss);
    return reduction == KERF_LOSS_MEAN
               ? kerf_loss_mean(&reference->arithmetic, loss, mean_divisor(reference))
               : kerf_loss_sum(&reference->arithmetic, loss);
}

static int64_t sample_of(const kerf_reference *reference, const int64_t *index)
{
    const kerf_tensor *input = &reference->args.tensors[INPUT];
    int64_t sample = 0;
    for (int axis = 0; axis < input->rank; axis++)
        if (axis != class_axis(&reference->args))
            sample = sample * input->shape[axis] + index[axis];
    return sample;
}

/* grad_output * (kept_share * own + even_share * spread), over the divisor of a mean. */
static kerf_real pull(const kerf_reference *reference, int64_t sample, kerf_real own,
                      kerf_real spread)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const int64_t reduction = reference->args.params[REDUCTION].value;
    const kerf_real grad = kerf_exact(
        kerf_scalar_at(reference, GRAD_OUTPUT, reduction == KERF_LOSS_NONE ? sample : 0));
    const kerf_real share = reduction == KERF_LOSS_MEAN
                                ? kerf_inverse_of(arithmetic, mean_divisor(reference))
                                : kerf_exact(1);
    const kerf_real kept = KERF_PRODUCT_OF(arithmetic, grad, share, kept_share(reference), own);
    if (smoothing_of(reference) == 0)
        return kept;
    return kerf_add(arithmetic, kept,
                    KERF_PRODUCT_OF(arithmetic, grad, share, even_share(reference), spread));
}

/* By log_p[c] the gradient is -pull[c]. Through log_softmax it gains p[c] * the sum of the pulls.
 */
static kerf_real backward(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const int64_t sample = sample_of(reference, index);
    const int64_t label = index[class_axis(&reference->args)];
    const int64_t target = target_of(reference, sample);
    const bool counts = !is_ignored(&reference->args, target);
    const kerf_real zero = kerf_exact(0);
    const kerf_real own = counts ? weight_of(reference, target) : zero;
    kerf_real result = kerf_negated(
        pull(reference, sample, label == target ? own : zero, weight_of(reference, label)));
    if (takes_logits(reference)) {
        const kerf_real p = kerf_exponential(
            arithmetic, kerf_stored(arithmetic, log_probability(reference, sample, label)));
        const kerf_real all = pull(reference, sample, own, sum_of_weights(reference));
        result = kerf_add(arithmetic, result, KERF_PRODUCT_OF(arithmetic, p, all));
    }
    if (counts && (label == target || takes_logits(reference)))
        return result;
    /* The rest is 0, which may be a product with what is not finite. */
    return (kerf_real){0, 0, isfinite(result.value) && !result.alternatives ? 0 : KERF_MAY_BE_NAN};
}

#define FIELDS .authority = "PyTorch", .dtypes = KERF_FLOATS, .constrain = constrain
#define FORWARD FIELDS, .tensors = tensors, .shape = forward_shape, .real = forward
#define BACKWARD FIELDS, .tensors = tensors_backward, .shape = backward_shape, .real = backward
#define OF_LOGITS .params = entropy_params, .landmarks = kerf_softmax_landmarks

const kerf_op kerf_op_nll_loss = {.name = "nll_loss",
                                  .formula = "output = reduce(-weight[target] * input[target])",
                                  .params = nll_params,
                                  FORWARD};
const kerf_op kerf_op_nll_loss_backward = {.name = "nll_loss_backward",
                                           .formula =
                                               "grad_input = the gradient of nll_loss by its input",
                                           .params = nll_params,
                                           BACKWARD};
const kerf_op kerf_op_cross_entropy = {
    .name = "cross_entropy",
    .formula = "output = nll_loss(log_softmax(input), target), with smoothed labels",
    OF_LOGITS,
    FORWARD};
const kerf_op kerf_op_cross_entropy_backward = {
    .name = "cross_entropy_backward",
    .formula = "grad_input = the gradient of cross_entropy by its input",
    OF_LOGITS,
    BACKWARD};
