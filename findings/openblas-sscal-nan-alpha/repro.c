// build: cc repro.c -o repro -lopenblas
#include <cblas.h>
#include <math.h>

int main(void)
{
    float x = 1;
    cblas_sscal(1, NAN, &x, 1);
    return !isnan(x);
}
