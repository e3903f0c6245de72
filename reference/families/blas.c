#include "reference/families/blas.h"

#include "reference/precision.h"

const char *const kerf_blas_layouts[] = {"row_major", "column_major", NULL};
const char *const kerf_blas_transposes[] = {"none", "transpose", "conjugate", NULL};
const char *const kerf_blas_triangles[] = {"upper", "lower", NULL};
const char *const kerf_blas_sides[] = {"left", "right", NULL};

const kerf_param kerf_length_params[] = {KERF_SIZE_PARAM("n"), {0}};

const kerf_operand kerf_vector_norm_tensors[] = {
    {.name = "x"}, {.name = "result", .role = KERF_OUTPUT}, {0}};

kerf_range kerf_imaginary_range(const kerf_args *args, int axis)
{
    (void)axis;
    return kerf_format_of(args->dtype)->parts == 2 ? (kerf_range){-INFINITY, INFINITY}
                                                   : (kerf_range){0, 0};
}

int64_t kerf_vector_norm_shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[0] = kerf_vector(args->params[0].value);
    shapes[1] = (kerf_shape){.rank = 0};
    return args->params[0].value;
}

int64_t kerf_two_vectors_shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[0] = shapes[1] = kerf_vector(args->params[0].value);
    return 1;
}

kerf_arithmetic kerf_skipping_zeros(const kerf_reference *reference)
{
    kerf_arithmetic arithmetic = reference->arithmetic;
    arithmetic.contract.skips_zeros = true;
    return arithmetic;
}

/* The value of factor * sum + rest, with the bound that it has when the terms of other_factor *
 * other are mixed into the same additions. */
static kerf_real share(const kerf_arithmetic *arithmetic, double factor, kerf_sum sum,
                       kerf_sum rest, double other_factor, const kerf_sum *other)
{
    /* A part of alpha * operand is itself a sum of two products. */
    sum.largest_factor *= sum.largest_factor < DBL_MAX / 2 ? 2 : 1;
    rest.magnitude += fabs(other_factor) * other->magnitude;
    rest.terms += other->terms;
    return kerf_sum_scaled(arithmetic, factor, sum, rest);
}

/* f * a + g * b + rest, which is one part of a complex update. */
static kerf_real combined(const kerf_arithmetic *arithmetic, double f, const kerf_sum *a, double g,
                          const kerf_sum *b, kerf_sum rest)
{
    if (f == 0 || g == 0)
        return kerf_sum_scaled(arithmetic, f + g, g == 0 ? *a : *b, rest);
    const kerf_real first = share(arithmetic, f, *a, rest, g, b);
    rest.value = rest.special = 0;
    const kerf_real second = share(arithmetic, g, *b, rest, f, a);
    /* Each of the two bounds covers all the terms. */
    kerf_real part = {first.value + second.value, fmaxl(first.error, second.error),
                      first.alternatives | second.alternatives};
    if (part.error != 0 && isfinite(part.value))
        part.error += KERF_REFERENCE_UNIT * fabsl(part.value);
    if ((fabsl(f) + fabsl(g)) * a->largest_factor > arithmetic->highest)
        part.alternatives |= KERF_MAY_OVERFLOW;
    return part;
}

static double slope_of(kerf_number x)
{
    return fmin(fabs(x.real), fabs(x.imaginary)) / fmax(fabs(x.real), fabs(x.imaginary));
}

static bool is_finite(kerf_number x)
{
    return isfinite(x.real) && isfinite(x.imaginary);
}

void kerf_products_note_partner(kerf_products *sum, kerf_number a, kerf_number b)
{
    const kerf_number partner = is_finite(a) ? a : b;
    if (kerf_number_is(partner, 0))
        return;
    /* Nothing cancels in a partner that is not finite itself. */
    const double slope = is_finite(partner) ? slope_of(partner) : INFINITY;
    sum->least_slope = sum->has_partners ? fmin(sum->least_slope, slope) : slope;
    sum->most_slope = fmax(sum->most_slope, slope);
    sum->has_partners = true;
}

/* Whether alpha times each factor that meets a NaN or an infinity may have a zero part, as
 * (1 + i)(1 - i) does. The two products in that part must round to the same number, so the factor
 * has alpha's slope, but for their roundings and underflows. */
static bool may_cancel_before_special(const kerf_arithmetic *arithmetic, kerf_number alpha,
                                      const kerf_products *sum)
{
    if (alpha.real == 0 || alpha.imaginary == 0 || !is_finite(alpha) || sum->real.special == 0 ||
        sum->imaginary.special == 0)
        return false;
    const long double slope = slope_of(alpha);
    const long double slack = kerf_gamma(arithmetic, 4) * slope + DBL_TRUE_MIN +
                              3 * arithmetic->tiny * sum->real.inverse_partner /
                                  fmax(fabs(alpha.real), fabs(alpha.imaginary));
    return sum->least_slope >= slope - slack && sum->most_slope <= slope + slack;
}

kerf_complex kerf_complex_update(const kerf_arithmetic *arithmetic, kerf_number alpha,
                                 kerf_products sum, kerf_number beta, kerf_number old)
{
    /* A kernel may treat a factor with a zero part as a real or an imaginary number. */
    kerf_arithmetic skipping = *arithmetic;
    skipping.contract.skips_zeros = true;
    kerf_products rest = {0};
    if (!kerf_number_is(beta, 0))
        kerf_products_add(&rest, 2, beta, old);
    kerf_complex z;
    if (kerf_number_is(alpha, 0) || (sum.real.terms == 0 && kerf_number_is(beta, 1)))
        z = (kerf_complex){kerf_sum_total(&skipping, rest.real),
                           kerf_sum_total(&skipping, rest.imaginary)};
    else
        z = (kerf_complex){
            combined(&skipping, alpha.real, &sum.real, -alpha.imaginary, &sum.imaginary, rest.real),
            combined(&skipping, alpha.real, &sum.imaginary, alpha.imaginary, &sum.real,
                     rest.imaginary)};
    /* One more complex product spreads a NaN or an infinity to both parts, in either class. */
    if (z.real.alternatives || z.imaginary.alternatives ||
        !isfinite(z.real.value + z.imaginary.value)) {
        z.real.alternatives |= KERF_MAY_OVERFLOW;
        z.imaginary.alternatives |= KERF_MAY_OVERFLOW;
    }
    if (may_cancel_before_special(arithmetic, alpha, &sum) && rest.real.special == 0 &&
        rest.imaginary.special == 0) {
        z.real.alternatives |= KERF_OPEN;
        z.imaginary.alternatives |= KERF_OPEN;
    }
    return z;
}

kerf_complex kerf_diagonal_update(const kerf_arithmetic *arithmetic, double alpha,
                                  const kerf_products *sum, double beta, kerf_number old)
{
    if ((alpha == 0 || sum->real.terms == 0) && beta == 1)
        return kerf_unchanged(old);
    const kerf_complex z = kerf_complex_update(arithmetic, (kerf_number){alpha, 0}, *sum,
                                               (kerf_number){beta, 0}, (kerf_number){old.real, 0});
    return (kerf_complex){z.real, kerf_exact(0)};
}
