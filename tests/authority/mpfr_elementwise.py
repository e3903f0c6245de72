"""Scalar functions, correctly rounded by MPFR."""

import gmpy2
import numpy as np
from judge import computes


def rounded(function, array):
    with gmpy2.local_context(gmpy2.ieee(8 * array.itemsize)):
        values = [float(function(gmpy2.mpfr(value))) for value in array.ravel().tolist()]
    return np.array(values).reshape(array.shape)


@computes("MPFR", "exp", "f64 f32", contract="ulps = 0.5")
def exp(case):
    return rounded(gmpy2.exp, case["input"])
