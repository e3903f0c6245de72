/* The losses that are functions of input - target, and their gradients. */
#include "reference/families/loss.h"

static kerf_real difference(const kerf_reference *reference, const long double *x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    return kerf_difference_of(arithmetic, x[KERF_LOSS_INPUT], x[KERF_LOSS_TARGET]);
}

static kerf_real mse_loss_term(const kerf_reference *reference, const long double *x)
{
    const kerf_real d = difference(reference, x);
    return kerf_mul(&reference->arithmetic, d, d);
}

static kerf_real mse_loss_gradient(const kerf_reference *reference, const long double *x)
{
    return kerf_loss_gradient(reference, x, difference(reference, x), kerf_exact(2));
}

static kerf_real l1_loss_term(const kerf_reference *reference, const long double *x)
{
    const kerf_real d = difference(reference, x);
    return d.value < 0 ? kerf_negated(d) : d;
}

/* The sign of NaN is 0 or NaN, and that of a difference that is flushed is 0. */
static kerf_real l1_loss_gradient(const kerf_reference *reference, const long double *x)
{
    const long double d = difference(reference, x).value;
    kerf_real sign = {(d > 0) - (d < 0), 0, isnan(d) ? KERF_MAY_BE_NAN : 0};
    if (kerf_loaded(reference, d) == 0)
        sign = kerf_either(sign, kerf_exact(0));
    return kerf_loss_gradient(reference, x, sign, kerf_exact(1));
}

/* smooth_l1's beta, or huber's delta: the distance at which the parabola turns into a line. */
static long double seam_of(const kerf_reference *reference)
{
    return reference->args.params[KERF_LOSS_OWN_PARAM].real;
}

/* The rounding of the distance may decide the side. */
static kerf_real by_side(const kerf_reference *reference, const long double *x, kerf_real near,
                         kerf_real far)
{
    const kerf_real distance = kerf_stored(&reference->arithmetic, l1_loss_term(reference, x));
    if (fabsl(distance.value - seam_of(reference)) <= distance.error)
        return kerf_either(near, far);
    return distance.value > seam_of(reference) ? far : near;
}

static kerf_real half_square(const kerf_reference *reference, const long double *x)
{
    return kerf_mul(&reference->arithmetic, mse_loss_term(reference, x), kerf_exact(0.5));
}

static kerf_real line(const kerf_reference *reference, const long double *x)
{
    return kerf_add(&reference->arithmetic, l1_loss_term(reference, x),
                    kerf_exact(-seam_of(reference) / 2));
}

static kerf_real smooth_l1_loss_term(const kerf_reference *reference, const long double *x)
{
    const kerf_real beta = kerf_exact(seam_of(reference));
    const kerf_real half = half_square(reference, x);
    const kerf_real parabola =
        beta.value == 1 ? half : kerf_ratio(&reference->arithmetic, half, beta);
    return by_side(reference, x, parabola, line(reference, x));
}

static kerf_real huber_loss_term(const kerf_reference *reference, const long double *x)
{
    const kerf_real delta = kerf_exact(seam_of(reference));
    return by_side(reference, x, half_square(reference, x),
                   kerf_mul(&reference->arithmetic, delta, line(reference, x)));
}

/* The derivative is `curvature` times the difference up to the seam, and `slope` past it. */
static kerf_real seamed_gradient(const kerf_reference *reference, const long double *x,
                                 kerf_real curvature, long double slope)
{
    const kerf_real d = difference(reference, x);
    if (isnan(d.value))
        return l1_loss_gradient(reference, x);
    return by_side(
        reference, x, kerf_loss_gradient(reference, x, d, curvature),
        kerf_loss_gradient(reference, x, kerf_exact(copysignl(slope, d.value)), kerf_exact(1)));
}

static kerf_real smooth_l1_loss_gradient(const kerf_reference *reference, const long double *x)
{
    const kerf_real beta = kerf_exact(seam_of(reference));
    return seamed_gradient(reference, x, kerf_inverse_of(&reference->arithmetic, beta), 1);
}

static kerf_real huber_loss_gradient(const kerf_reference *reference, const long double *x)
{
    return seamed_gradient(reference, x, kerf_exact(1), seam_of(reference));
}

#define SEAM_PARAM(label)                                                                  \
    {                                                                                      \
        (label), KERF_SCALAR, .plain = 1, .optional = true, .range = kerf_moderate_scalars \
    }

static const kerf_param plain_params[] = {KERF_LOSS_PARAMS, {0}};
static const kerf_param beta_params[] = {KERF_LOSS_PARAMS, SEAM_PARAM("beta"), {0}};
static const kerf_param delta_params[] = {KERF_LOSS_PARAMS, SEAM_PARAM("delta"), {0}};

KERF_LOSS_TENSORS(tensors, {"input"}, {"target"});

KERF_LOSS_OPS(mse_loss, tensors, "(input - target)^2", .params = plain_params);
KERF_LOSS_OPS(l1_loss, tensors, "|input - target|", .params = plain_params);
KERF_LOSS_OPS(smooth_l1_loss, tensors,
              "d < beta ? d^2 / (2 beta) : d - beta / 2, for d = |input - target|",
              .params = beta_params);
KERF_LOSS_OPS(huber_loss, tensors,
              "d < delta ? d^2 / 2 : delta * (d - delta / 2), for d = |input - target|",
              .params = delta_params);
