#include "reference/families/elementwise.h"

#include <tgmath.h>

/* Where the result overflows, turns subnormal and vanishes in f16, f32 and f64, and the first
 * steps of a reduction by ln 2. */
static const double landmarks[] = {11.089866488461016,  9.704060527839234,  17.328679513998633,
                                   88.72283905206835,   87.3365447505531,   103.97207708399179,
                                   709.782712893384,    708.3964185322641,  745.1332191019411,
                                   0.34657359027997264, 0.6931471805599453, 0};

static kerf_real exp_rule(const kerf_reference *reference, long double x)
{
    return kerf_function(&reference->arithmetic, expl(x));
}

/* Past 700 libm is slow, and the result is far outside the range of any dtype that a slice takes.
 */
KERF_UNARY_SLICE(exp, exp(fabs(x) > 700 ? copysign(700, x) : x),
                 kerf_slice_function(&reference->arithmetic, slice))

KERF_UNARY_OP(exp, exp_rule, .slice = exp_slice, .formula = "output = e^input",
              .authority = "MPFR, ONNX", .dtypes = KERF_FLOATS, .params = kerf_unary_params,
              .landmarks = landmarks, .shape = kerf_same_shape);
