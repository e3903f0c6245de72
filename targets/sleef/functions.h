/* The functions that SLEEF shares with kerf, and what its reference manual promises of each.
 * docs/targets/sleef.md gives the sources. The table is static. */
#ifndef KERF_TARGETS_SLEEF_FUNCTIONS_H
#define KERF_TARGETS_SLEEF_FUNCTIONS_H

#include "kerf/target.h"

typedef enum {
    SLEEF_UNARY,
    SLEEF_BINARY,
    SLEEF_FIRST_OF_PAIR, /* it returns two results */
    SLEEF_SECOND_OF_PAIR
} sleef_form;

/* A result that misses the ULPs, and that the manual allows all the same. */
typedef enum {
    SLEEF_NO_EXCUSE,
    SLEEF_EARLY_INFINITY, /* an infinity of the right sign, where |a| > limit */
    SLEEF_ABSOLUTE_ERROR, /* one that is within limit of the truth */
    SLEEF_ERROR_BELOW_0,  /* likewise, where a < 0 */
    SLEEF_LARGE_QUOTIENT, /* anything, where |a / b| >= limit */
    SLEEF_LARGE_ARGUMENT, /* anything from -1 to 1, where |a| > limit */
    SLEEF_NOT_FINITE      /* anything, where an operand or the true power is not finite */
} sleef_excuse_kind;

/* Each pair of numbers is for f32 and f64. */
typedef struct {
    sleef_excuse_kind kind;
    double limit[2];
} sleef_excuse;

typedef struct {
    const char *op;
    const char *stem;
    const char *accuracy; /* "u10", or "" */
    double ulps[2];
    sleef_form form;
    long double (*truth)(long double a); /* for the excuses that need it */
    sleef_excuse excuses[2];
    bool drops_nan;   /* it gives the other operand for a NaN */
    bool named_by_op; /* another op has the same function */
} sleef_function;

extern const sleef_function sleef_functions[]; /* ends with a zeroed entry */

bool sleef_is_excused(const sleef_function *function, kerf_dtype dtype, double a, double b,
                      double got);

#endif
