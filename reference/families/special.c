#include "reference/families/special.h"

#include "reference/precision.h"

#include <stdbool.h>

/* Each reduction here is exact. */
long double kerf_sinpi(long double x)
{
    const long double turn = remainderl(x, 2);
    const long double folded = fabsl(turn) > 0.5L ? copysignl(1, turn) - turn : turn;
    return sinl(M_PIl * folded);
}

long double kerf_cospi(long double x)
{
    return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2))));
}

static bool still_counts(long double term, long double sum)
{
    return fabsl(term) > KERF_REFERENCE_UNIT / 4 * fabsl(sum);
}

long double kerf_erfcx(long double x)
{
    if (x < -100)
        return INFINITY;
    if (!(x > 10)) {
        /* The square of the leading bits is exact. */
        const long double head = (float)x;
        return expl(head * head) * expl((x - head) * (x + head)) * erfcl(x);
    }
    /* x sqrt(pi) erfcx(x) ~ the sum over k of (2k - 1)!! / (-2x^2)^k */
    long double sum = 0;
    long double term = 1;
    for (int k = 1; still_counts(term, sum); k++) {
        sum += term;
        term *= (1 - 2 * k) / (2 * x * x);
    }
    return sum * M_2_SQRTPIl / 2 / x;
}

/* Newton's method doubles the correct digits, so a step this small is the last that counts. */
static bool has_converged(long double step, long double x)
{
    return !(fabsl(step) > 0x1p-36L * fabsl(x));
}

/* For |y| <= 1/2. */
static long double central_inverse(long double y)
{
    long double x = y / M_2_SQRTPIl;
    long double step;
    do {
        step = (y - erfl(x)) * expl(x * x) / M_2_SQRTPIl;
        x += step;
    } while (!has_converged(step, x));
    return x;
}

/* The x with erfc(x) = tail, for tail <= 1/2. ln(erfc(x)) is concave and below -x^2, so Newton's
 * method on it comes down from this start without overshooting. */
static long double tail_inverse(long double tail)
{
    long double x = sqrtl(-logl(tail));
    long double step = x;
    while (!has_converged(step, x)) {
        const long double reached = erfcl(x);
        step = logl(reached / tail) * reached * expl(x * x) / M_2_SQRTPIl;
        x += step;
    }
    return x;
}

long double kerf_erfinv(long double y)
{
    return fabsl(y) <= 0.5L ? central_inverse(y) : copysignl(tail_inverse(1 - fabsl(y)), y);
}

long double kerf_ndtri(long double p)
{
    return M_SQRT2l * (p < 0.25L ? -tail_inverse(2 * p) : kerf_erfinv(2 * p - 1));
}

/* I(x) = the sum over k of (x / 2)^(2k + order) / (k! (k + order)!) */
static long double bessel_series(int order, long double x)
{
    long double sum = 0;
    long double term = order ? x / 2 : 1;
    for (int k = 1; still_counts(term, sum); k++) {
        sum += term;
        term *= x * x / (4 * k * (k + order));
    }
    return sum;
}

/* sqrt(2 pi x) e^-x I(x) ~ the sum over k of the product over j <= k of
 * ((2j - 1)^2 - 4 order^2) / (8jx). Its least term is about e^-2x. */
static long double bessel_expansion(int order, long double x)
{
    long double sum = 0;
    long double term = 1;
    for (int k = 1; still_counts(term, sum); k++) {
        sum += term;
        term *= ((2 * k - 1) * (2 * k - 1) - 4 * order * order) / (8 * k * x);
    }
    return sum;
}

long double kerf_scaled_bessel_i(int order, long double x)
{
    const long double size = fabsl(x);
    const long double value = size < 25 ? bessel_series(order, size) * expl(-size)
                                        : bessel_expansion(order, size) / sqrtl(2 * M_PIl * size);
    return order ? copysignl(value, x) : value;
}

/* digamma(x) = digamma(x + 1) - 1/x, and it tends to ln(x) - 1/(2x) - the sum over k of
 * B(2k) / (2k x^2k), with Bernoulli's numbers. */
long double kerf_digamma(long double x)
{
    static const long double bernoulli[] = {1.0L / 6,  -1.0L / 30,     1.0L / 42, -1.0L / 30,
                                            5.0L / 66, -691.0L / 2730, 7.0L / 6,  -3617.0L / 510};
    long double sum = 0;
    int steps = 0;
    for (; x + steps < 20; steps++)
        sum += 1 / (x + steps);
    const long double far = x + steps;
    long double series = 0;
    for (int k = sizeof bernoulli / sizeof *bernoulli; k > 0; k--)
        series = (series + bernoulli[k - 1] / (2 * k)) / (far * far);
    return logl(far) - 1 / (2 * far) - series - sum;
}
