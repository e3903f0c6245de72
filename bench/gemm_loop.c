/* What a kernel author writes without kerf: fill, call, a naive reference in double, compare. Runs
 * for the seconds given, with sizes from 1 to 16, and prints the cases a second. */
#include "harness/base/clock.h"
#include "harness/base/random.h"

#include <cblas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST = 16 };

static void fill(float *values, int count, kerf_random *random)
{
    for (int i = 0; i < count; i++)
        values[i] = (float)kerf_signed_unit(random);
}

static bool check_one(kerf_random *random)
{
    static float a[LARGEST * LARGEST];
    static float b[LARGEST * LARGEST];
    static float c[LARGEST * LARGEST];
    const int m = (int)kerf_between(random, 1, LARGEST);
    const int n = (int)kerf_between(random, 1, LARGEST);
    const int k = (int)kerf_between(random, 1, LARGEST);
    fill(a, m * k, random);
    fill(b, k * n, random);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 0, c, n);
    bool right = true;
    for (int i = 0; i < m * n; i++) {
        double sum = 0;
        for (int l = 0; l < k; l++)
            sum += (double)a[i / n * k + l] * b[l * n + i % n];
        right &= fabs(c[i] - sum) <= 1e-4 * (1 + fabs(sum));
    }
    return right;
}

int main(int count, char **words)
{
    const double seconds = count > 1 ? strtod(words[1], NULL) : 1;
    const double start = kerf_now();
    kerf_random random = {1};
    int64_t cases = 0;
    for (; kerf_now() - start < seconds; cases++)
        if (!check_one(&random))
            return 1;
    printf("%.0f\n", (double)cases / seconds);
    return 0;
}
