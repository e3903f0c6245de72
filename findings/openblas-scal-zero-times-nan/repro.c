// build: cc repro.c -o repro -lopenblas
#include <cblas.h>
#include <math.h>

int main(void)
{
    float x = NAN;
    cblas_sscal(1, 0, &x, 1);
    return !isnan(x);
}
