// build: cc repro.c -o repro -lblis
#include "../guarded.h"

#include <cblas.h>

int main(void)
{
    setenv("BLIS_ARCH_TYPE", "3", 1); /* haswell, in BLIS 0.9.0 */
    const float a[2] = {1, 1};
    const float b[2] = {1, 1};
    float *c = guarded_ones(4);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 1, 1, a, 1, b, 2, 1, c, 2);
    return c[3] != 2;
}
