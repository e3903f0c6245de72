#include "reference/families/backward.h"

const kerf_operand kerf_backward_from_input[] = {
    {.name = "grad_output"}, {.name = "input"}, {.name = "grad_input", .role = KERF_OUTPUT}, {0}};

const kerf_operand kerf_backward_from_output[] = {
    {.name = "grad_output"}, {.name = "output"}, {.name = "grad_input", .role = KERF_OUTPUT}, {0}};

int64_t kerf_backward_shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[2] = kerf_ranked_shape(args);
    return kerf_function_shape(args, shapes);
}

kerf_real kerf_passed_if(bool passes, long double grad, long double x)
{
    const kerf_real stopped = {0, 0, isfinite(grad) && !isnan(x) ? 0 : KERF_MAY_BE_NAN};
    if (isnan(x))
        return kerf_either(stopped, kerf_exact(grad));
    return passes ? kerf_exact(grad) : stopped;
}

/* Well below one rounding, a kernel's sigmoid or tanh is 1 exactly, so `as_written` is 0. */
static kerf_real small_difference(const kerf_arithmetic *arithmetic, kerf_real direct,
                                  kerf_real as_written)
{
    const bool vanishes = direct.value + direct.error < arithmetic->unit / 8;
    return kerf_either(direct, vanishes ? kerf_exact(0) : as_written);
}

kerf_real kerf_logistic_complement(const kerf_arithmetic *arithmetic, kerf_real x)
{
    return small_difference(arithmetic, kerf_logistic(arithmetic, kerf_negated(x)),
                            kerf_one_plus(arithmetic, kerf_negated(kerf_logistic(arithmetic, x))));
}

/* The direct form is 4 * sigmoid(2x) * sigmoid(-2x). */
kerf_real kerf_tanh_slope(const kerf_arithmetic *arithmetic, kerf_real x)
{
    const kerf_real twice = kerf_times_power_of_two(x, 2);
    const kerf_real quarter = kerf_mul(arithmetic, kerf_logistic(arithmetic, twice),
                                       kerf_logistic(arithmetic, kerf_negated(twice)));
    const kerf_real t = kerf_through(arithmetic, tanhl, x);
    return small_difference(arithmetic, kerf_times_power_of_two(quarter, 4),
                            kerf_one_plus(arithmetic, kerf_negated(kerf_mul(arithmetic, t, t))));
}
