/* A kernel, its plain twin, and the check that holds one against the other. Put your own in their
 * place. */
#include <kerf/check.h>

/* y = alpha * x + y */
static void plain_axpy(int64_t n, float alpha, const float *x, float *y)
{
    for (int64_t at = 0; at < n; at++)
        y[at] += alpha * x[at];
}

typedef float vector __attribute__((vector_size(32), aligned(4), may_alias));
enum { LANES = sizeof(vector) / sizeof(float) };

/* To see a finding, change `i + LANES <= n` to `i < n`. */
static void my_axpy(int64_t n, float alpha, const float *x, float *y)
{
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES)
        *(vector *)(y + i) += alpha * *(const vector *)(x + i);
    for (; i < n; i++)
        y[i] += alpha * x[i];
}

/* With `concurrent`, kerf also calls the kernel from several threads at once. */
KERF_CHECK(my_axpy, t, .concurrent = true)
{
    const int64_t n = kerf_size(t, "n", 0, 100000);
    const float alpha = (float)kerf_number(t, "alpha", -100, 100);
    const float *x = kerf_in(t, "x", KERF_F32, n);
    float *y = kerf_inout(t, "y", KERF_F32, n);
    KERF_COMPARE(t, plain_axpy, my_axpy, n, alpha, x, y);
}
