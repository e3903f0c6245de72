#include "reference/families/elementwise.h"

#include <tgmath.h>

/* Where the result overflows, turns subnormal and vanishes in f16, f32 and f64, and the first
 * steps of a reduction by ln 2. */
static const double landmarks[] = {11.089866488461016,  9.704060527839234,  17.328679513998633,
                                   88.72283905206835,   87.3365447505531,   103.97207708399179,
                                   709.782712893384,    708.3964185322641,  745.1332191019411,
                                   0.34657359027997264, 0.6931471805599453, 0};

KERF_FUNCTION_OP(exp, exp(x), .formula = "output = e^input", .authority = "MPFR, ONNX",
                 .dtypes = KERF_FLOATS, .params = kerf_unary_params, .landmarks = landmarks,
                 .shape = kerf_same_shape);
