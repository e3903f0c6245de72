// build: cc repro.c -o repro -lblis
#include "../guarded.h"

#include <cblas.h>

int main(void)
{
    setenv("BLIS_ARCH_TYPE", "8", 1); /* zen, in BLIS 0.9.0 */
    const float a[32] = {0};
    float c[64];
    const float *b = guarded_ones(8);
    cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, 16, 4, 2, 1, a, 2, b, 2, 0, c, 16);
    return c[63] != 0;
}
