// build: cc repro.c -o repro -lblis
#include <cblas.h>
#include <math.h>
#include <stdlib.h>

int main(void)
{
    setenv("BLIS_ARCH_TYPE", "3", 1); /* haswell, in BLIS 0.9.0 */
    const double a[2] = {1, 1};
    double c[4] = {1, 1, 1, 1};
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 1, 1, a, 1, a, 2, NAN, c, 2);
    return !isnan(c[0]);
}
