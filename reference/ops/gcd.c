/* gcd and lcm. Neither is negative, and a result that the dtype cannot hold is left open. */
#include "reference/families/binary.h"

static uint64_t size_of(int64_t x)
{
    return x < 0 ? -(uint64_t)x : (uint64_t)x;
}

static kerf_integer greatest_divisor(kerf_dtype dtype, int64_t a, int64_t b)
{
    uint64_t divisor = size_of(a);
    for (uint64_t rest = size_of(b); rest != 0;) {
        const uint64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return (kerf_integer){divisor, divisor > (uint64_t)kerf_format_of(dtype)->highest};
}

static kerf_integer least_multiple(kerf_dtype dtype, int64_t a, int64_t b)
{
    const uint64_t divisor = greatest_divisor(dtype, a, b).value;
    uint64_t multiple = 0;
    const bool wraps =
        divisor != 0 && __builtin_mul_overflow(size_of(a) / divisor, size_of(b), &multiple);
    return (kerf_integer){multiple, wraps || multiple > (uint64_t)kerf_format_of(dtype)->highest};
}

KERF_BINARY_INTEGER(gcd, greatest_divisor)
KERF_BINARY_INTEGER(lcm, least_multiple)

/* Numbers with many divisors, and neighbours in Fibonacci's sequence, which take the most steps. */
static const double landmarks[] = {120,   5040,  735134400,  55,         89,
                                   17711, 28657, 1134903170, 1836311903, 0};

#define FIELDS \
    .authority = "PyTorch", .dtypes = KERF_INTEGERS, .landmarks = landmarks, KERF_BROADCAST_FIELDS

const kerf_op kerf_op_gcd = {.name = "gcd",
                             .formula = "output = the greatest common divisor of a and b",
                             .integer = gcd_integer,
                             FIELDS};
const kerf_op kerf_op_lcm = {.name = "lcm",
                             .formula = "output = the least common multiple of a and b",
                             .integer = lcm_integer,
                             FIELDS};
