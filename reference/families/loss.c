#include "reference/families/loss.h"

#include "reference/families/line.h"

#include <string.h>

const char *const kerf_loss_reductions[] = {
    [KERF_LOSS_NONE] = "none", [KERF_LOSS_MEAN] = "mean", [KERF_LOSS_SUM] = "sum", NULL};

void kerf_loss_add(const kerf_arithmetic *arithmetic, kerf_loss_terms *loss, kerf_real term)
{
    kerf_terms_add(arithmetic, &loss->terms, term);
    loss->inexact = loss->inexact || loss->terms.error != 0 || !isfinite(term.value) ||
                    rintl(2 * term.value) != 2 * term.value;
}

/* Whether the accumulator holds every partial sum. */
static bool never_rounds(const kerf_arithmetic *arithmetic, const kerf_loss_terms *loss)
{
    return !loss->inexact && 2 * loss->terms.magnitude * arithmetic->unit <= 1;
}

kerf_real kerf_loss_sum(const kerf_arithmetic *arithmetic, kerf_loss_terms loss)
{
    if (never_rounds(arithmetic, &loss))
        return (kerf_real){loss.terms.value, 0, loss.terms.alternatives};
    return kerf_terms_total(arithmetic, loss.terms);
}

kerf_real kerf_loss_mean(const kerf_arithmetic *arithmetic, kerf_loss_terms loss, kerf_real divisor)
{
    int exponent;
    if (divisor.error == 0 && divisor.value >= 1 && frexpl(divisor.value, &exponent) == 0.5L &&
        2 * divisor.value * arithmetic->min_normal <= 1 && never_rounds(arithmetic, &loss))
        return kerf_times_power_of_two(kerf_loss_sum(arithmetic, loss), 1 / divisor.value);
    /* To scale each term rounds it, and may underflow. */
    loss.terms.error += arithmetic->unit * (loss.terms.magnitude + loss.terms.error);
    kerf_real mean = kerf_ratio(arithmetic, kerf_terms_total(arithmetic, loss.terms), divisor);
    mean.error += (long double)loss.terms.count * arithmetic->tiny;
    /* A part of the terms may add up to 0 too. */
    mean.alternatives |= divisor.value == 0 ? KERF_MAY_BE_NAN : 0;
    return mean;
}

static kerf_loss_reduction reduction_of(const kerf_args *args)
{
    return (kerf_loss_reduction)args->params[KERF_LOSS_REDUCTION].value;
}

static bool is_backward(const kerf_op *op, int output)
{
    return strcmp(op->tensors[output].name, "grad_input") == 0;
}

int64_t kerf_loss_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_shape whole = kerf_ranked_shape(args);
    int output = 0;
    for (; args->op->tensors[output].role == KERF_INPUT; output++)
        shapes[output] = whole;
    shapes[output] = whole;
    const int loss = output - is_backward(args->op, output);
    for (int weight = KERF_LOSS_WEIGHT; weight < loss; weight++)
        if (!args->params[KERF_LOSS_OWN_PARAM + weight - KERF_LOSS_WEIGHT].value)
            shapes[weight] = (kerf_shape){1, {0}};
    if (reduction_of(args) == KERF_LOSS_NONE)
        return KERF_FUNCTION_COST;
    shapes[loss] = (kerf_shape){0};
    int64_t cost = KERF_FUNCTION_COST;
    for (int axis = 0; loss == output && axis < whole.rank; axis++)
        cost = kerf_capped_product(cost, whole.size[axis]);
    return cost;
}

static kerf_real rule_at(const kerf_reference *reference, int64_t position,
                         kerf_operands_rule *rule)
{
    const kerf_tensor *tensors = reference->args.tensors;
    const bool backward = is_backward(reference->args.op, reference->output);
    const int loss = reference->output - backward;
    long double x[KERF_MOST_OPERANDS] = {1, 1, 1, 1, 1};
    for (int tensor = 0; tensor < loss; tensor++)
        if (kerf_elements(&tensors[tensor]) > 0)
            x[tensor] = kerf_scalar_at(reference, tensor, position);
    if (backward)
        x[KERF_LOSS_GRAD] = kerf_scalar_at(reference, loss, tensors[loss].rank > 0 ? position : 0);
    return kerf_however_loaded(reference, rule, x, KERF_MOST_OPERANDS);
}

static int64_t term_count(const kerf_reference *reference)
{
    return kerf_elements(&reference->args.tensors[KERF_LOSS_INPUT]);
}

kerf_real kerf_loss_real(const kerf_reference *reference, const int64_t *index,
                         kerf_operands_rule *rule)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_loss_reduction reduction = reduction_of(&reference->args);
    if (reduction == KERF_LOSS_NONE || is_backward(reference->args.op, reference->output))
        return rule_at(reference, kerf_position(reference, KERF_LOSS_INPUT, index), rule);
    const int64_t count = term_count(reference);
    kerf_loss_terms loss = {0};
    for (int64_t position = 0; position < count; position++)
        kerf_loss_add(arithmetic, &loss, rule_at(reference, position, rule));
    return reduction == KERF_LOSS_SUM ? kerf_loss_sum(arithmetic, loss)
                                      : kerf_loss_mean(arithmetic, loss, kerf_exact(count));
}

kerf_real kerf_loss_gradient(const kerf_reference *reference, const long double *x, kerf_real a,
                             kerf_real b)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real share = reduction_of(&reference->args) == KERF_LOSS_MEAN
                                ? kerf_inverse_of(arithmetic, kerf_exact(term_count(reference)))
                                : kerf_exact(1);
    return KERF_PRODUCT_OF(arithmetic, kerf_exact(x[KERF_LOSS_GRAD]),
                           kerf_exact(x[KERF_LOSS_WEIGHT]), share, a, b);
}
