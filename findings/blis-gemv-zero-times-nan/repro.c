// build: cc repro.c -o repro -lblis
#include <cblas.h>
#include <math.h>

int main(void)
{
    const double a = NAN;
    const double x = 0;
    double y = 1;
    cblas_dgemv(CblasRowMajor, CblasNoTrans, 1, 1, 1, &a, 1, &x, 1, 0, &y, 1);
    return !isnan(y);
}
