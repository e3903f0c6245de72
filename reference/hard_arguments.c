#include "reference/hard_arguments.h"

#include "reference/precision.h"

/* How implementations reduce an argument. Each op gets every kind, since that of a plugin may be
 * built from any function. */
typedef enum {
    BY_QUARTER_TURNS, /* to its distance from a multiple of pi / 2 */
    BY_STEPS,         /* likewise from a multiple of a short step */
    BY_EXPONENT,      /* to its ratio to a power of sqrt(2) */
    BY_LANDMARKS,     /* to its distance from a zero, a pole or a seam */
    REDUCTIONS
} reduction;

/* From 1 to 2^bits, with each number of digits as likely as any other. */
static double any_count(kerf_random *random, int bits)
{
    const int digits = (int)kerf_below(random, bits);
    return rint((1 + fabs(kerf_signed_unit(random))) * kerf_power_of_two(digits));
}

/* With each number of leading digits in common as likely as any other. */
static double close_to(double centre, const kerf_format *format, kerf_random *random)
{
    const int digits = (int)kerf_between(random, 1, format->precision + 1);
    return centre +
           (centre == 0 ? 1 : centre) * kerf_signed_unit(random) * kerf_power_of_two(-digits);
}

/* x less the nearest multiple of pi / 2. libm reduces any argument exactly. */
static long double past_quarter_turn(long double x)
{
    return atanl(tanl(2 * x)) / 2;
}

/* Two multiples of one power of two. Their small combinations are the numbers with that last place
 * that lie nearest to multiples of pi / 2. */
typedef struct {
    long double before, last;
    long double limit; /* below which the dtype holds every such multiple */
} convergents;

/* Euclid's algorithm on the distances, as for a continued fraction, up to `reach`. */
static convergents converge(convergents found, long double reach)
{
    long double distance_before = M_PI_2l;
    for (;;) {
        const long double distance = past_quarter_turn(found.last);
        const long double next = found.before - rintl(distance_before / distance) * found.last;
        if (!(fabsl(next) < reach))
            return found;
        found = (convergents){found.last, next, found.limit};
        distance_before = distance;
    }
}

/* Half are below 2^64, where libraries change from one method of reduction to the next. */
static convergents draw_convergents(const kerf_format *format, kerf_random *random)
{
    const int64_t top = ilogbl(format->highest) + 1;
    const int64_t highest = kerf_one_in(random, 2) ? top : kerf_min(top, 64);
    const int exponent = (int)kerf_between(random, 1, highest);
    const int spare_digits = (int)kerf_below(random, format->precision / 4 + 1);
    const convergents start = {0, ldexpl(1, exponent - format->precision), ldexpl(1, exponent)};
    return converge(start, ldexpl(start.limit, -spare_digits));
}

static long double near_quarter_turn(convergents pair, kerf_random *random)
{
    const int room = ilogbl(pair.limit / pair.last) + 1;
    const long double multiple = pair.last * any_count(random, room);
    const long double x = multiple + pair.before * (long double)kerf_between(random, -2, 2);
    return fabsl(x) < pair.limit ? x : pair.last;
}

/* The steps of e^x, of 10^x, and of 2^x, rounding, sin(pi x) and gamma. */
static double near_step(const kerf_format *format, kerf_random *random)
{
    static const double steps[] = {M_LN2 / 2, M_LN2 / M_LN10 / 2, 0.5};
    const double step = KERF_PICK(random, steps);
    const int bits = kerf_one_in(random, 4) ? format->precision + 1 : 11;
    return close_to(step * any_count(random, bits), format, random);
}

static double near_power(const kerf_format *format, kerf_random *random)
{
    const int exponent = (int)any_count(random, ilogb(-format->min_exponent) + 1) - 1;
    const double leading = kerf_one_in(random, 2) ? M_SQRT1_2 : 1;
    return close_to(ldexp(leading, kerf_one_in(random, 2) ? exponent : -exponent), format, random);
}

static double near_landmark(const kerf_op *op, const kerf_format *format, kerf_random *random)
{
    int64_t count = 0;
    while (op->landmarks && op->landmarks[count] != 0)
        count++;
    /* The 0 that ends the list is one too. */
    return close_to(count > 0 ? op->landmarks[kerf_below(random, count + 1)] : 0, format, random);
}

void kerf_hard_arguments(const kerf_op *op, kerf_dtype dtype, kerf_random random, uint64_t *bits,
                         int64_t count)
{
    enum { PER_PAIR = 32 }; /* convergents are slow to find */
    const kerf_format *format = kerf_format_of(dtype);
    const reduction kind = (reduction)kerf_below(&random, REDUCTIONS);
    convergents pair = {0};
    for (int64_t i = 0; i < count; i++) {
        if (kind == BY_QUARTER_TURNS && i % PER_PAIR == 0)
            pair = draw_convergents(format, &random);
        const long double x = kind == BY_QUARTER_TURNS ? near_quarter_turn(pair, &random)
                              : kind == BY_STEPS       ? near_step(format, &random)
                              : kind == BY_EXPONENT    ? near_power(format, &random)
                                                       : near_landmark(op, format, &random);
        bits[i] = kerf_encode(dtype, kerf_one_in(&random, 2) ? -x : x);
    }
}
