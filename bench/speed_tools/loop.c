/* What a kernel's author writes without kerf: draw sizes, fill with uniform values, call, and hold
 * each result against a naive reference and its error bound.
 *
 *     loop KERNEL ELEMENTS SECONDS    prints the cases a second, at that mean size of case
 *     loop                            prints the instruction set that OpenBLAS chooses */
#include "base/clock.h"
#include "bench/speed_tools/kernels.h"

#include <cblas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST = 64, ROOM = 1 << 20 };

static float first[ROOM], second[ROOM], result[ROOM];
static double wide_first[ROOM], wide_second[ROOM], wide_result[ROOM];
static uint64_t state = 0x2545f4914f6cdd1d;
static bool wrong;

static inline uint64_t draw(void)
{
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

/* Uniform on 1..top, which need not be an integer. */
static inline int size_up_to(double top)
{
    return 1 + (int)((double)(draw() >> 40) * 0x1p-24 * top);
}

static inline void fill(float *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = (float)(draw() >> 40) * 0x1p-23F - 1;
}

static inline void fill_wide(double *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = (double)(int64_t)(draw() >> 11) * 0x1p-52 - 1;
}

static inline void expect(double got, double expected, double bound)
{
    wrong |= !(fabs(got - expected) <= bound);
}

/* Each returns the elements of its case, and runs it only if `run` is set. */

static int sgemm_case(double top, bool run)
{
    const int m = size_up_to(top);
    const int n = size_up_to(top);
    const int k = size_up_to(top);
    if (run) {
        fill(first, m * k), fill(second, k * n), fill(result, m * n);
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, first, k, second, n, 0,
                    result, n);
    }
    for (int i = 0; run && i < m; i++) {
        for (int j = 0; j < n; j++) {
            double sum = 0;
            double magnitude = 0;
            for (int l = 0; l < k; l++) {
                const double term = (double)first[i * k + l] * second[l * n + j];
                sum += term;
                magnitude += fabs(term);
            }
            expect(result[i * n + j], sum, (k + 2) * 0x1p-23 * magnitude);
        }
    }
    return m * k + k * n + m * n;
}

/* Its reference is in double too, so its bound is twice as wide as kerf's. */
static int dgemm_case(double top, bool run)
{
    const int m = size_up_to(top);
    const int n = size_up_to(top);
    const int k = size_up_to(top);
    if (run) {
        fill_wide(wide_first, m * k), fill_wide(wide_second, k * n), fill_wide(wide_result, m * n);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, wide_first, k,
                    wide_second, n, 0, wide_result, n);
    }
    for (int i = 0; run && i < m; i++) {
        for (int j = 0; j < n; j++) {
            double sum = 0;
            double magnitude = 0;
            for (int l = 0; l < k; l++) {
                const double term = wide_first[i * k + l] * wide_second[l * n + j];
                sum += term;
                magnitude += fabs(term);
            }
            expect(wide_result[i * n + j], sum, (k + 2) * 0x1p-52 * magnitude);
        }
    }
    return m * k + k * n + m * n;
}

static inline void expect_window(const conv_sizes *s, const float *image, int y, int x,
                                 const float *filter, float got)
{
    double sum = 0;
    double magnitude = 0;
    for (int i = 0; i < s->kernel[0]; i++) {
        const int row = y * s->stride[0] - s->begin[0] + i;
        for (int j = 0; row >= 0 && row < s->size[0] && j < s->kernel[1]; j++) {
            const int column = x * s->stride[1] - s->begin[1] + j;
            for (int c = 0; column >= 0 && column < s->size[1] && c < s->inputs; c++) {
                const double term = (double)image[(row * s->size[1] + column) * s->inputs + c] *
                                    filter[(i * s->kernel[1] + j) * s->inputs + c];
                sum += term;
                magnitude += fabs(term);
            }
        }
    }
    expect(got, sum, (s->kernel[0] * s->kernel[1] * s->inputs + 2) * 0x1p-23 * magnitude);
}

static int conv2d_case(double top, bool run)
{
    conv_sizes s = {size_up_to(2), size_up_to(top), size_up_to(top)};
    int out[2];
    for (int axis = 0; axis < 2; axis++) {
        s.kernel[axis] = size_up_to(3);
        s.stride[axis] = size_up_to(3);
        s.begin[axis] = size_up_to(2) - 1;
        s.end[axis] = size_up_to(2) - 1;
        s.size[axis] = s.kernel[axis] - 1 + size_up_to(top);
        out[axis] =
            (s.size[axis] + s.begin[axis] + s.end[axis] - s.kernel[axis]) / s.stride[axis] + 1;
    }
    const int image = s.size[0] * s.size[1] * s.inputs;
    const int filter = s.kernel[0] * s.kernel[1] * s.inputs;
    if (run) {
        fill(first, s.batch * image), fill(second, s.outputs * filter);
        wrong |= !conv2d(&s, first, second, result);
    }
    const float *got = result;
    for (int64_t n = 0; run && n < s.batch; n++)
        for (int y = 0; y < out[0]; y++)
            for (int x = 0; x < out[1]; x++)
                for (int64_t o = 0; o < s.outputs; o++)
                    expect_window(&s, first + n * image, y, x, second + o * filter, *got++);
    return s.batch * (image + out[0] * out[1] * s.outputs) + s.outputs * filter;
}

static int softmax_case(double top, bool run)
{
    const int rows = size_up_to(top);
    const int length = size_up_to(top);
    if (run) {
        fill(first, rows * length);
        softmax(rows, length, first, result);
    }
    for (int start = 0; run && start < rows * length; start += length) {
        double total = 0;
        for (int i = 0; i < length; i++)
            total += wide_result[i] = exp((double)first[start + i]);
        for (int i = 0; i < length; i++)
            expect(result[start + i], wide_result[i] / total,
                   (length + 16) * 0x1p-23 * result[start + i]);
    }
    return 2 * rows * length;
}

static int exp_case(double top, bool run)
{
    const int count = size_up_to(top) * size_up_to(top);
    if (run) {
        fill(first, count);
        exponentials(count, first, result);
    }
    for (int i = 0; run && i < count; i++)
        expect(result[i], exp((double)first[i]), 0x1p-23 * result[i]);
    return 2 * count;
}

static int add_case(double top, bool run)
{
    const int count = size_up_to(top) * size_up_to(top);
    if (run) {
        fill(first, count), fill(second, count);
        add(count, first, second, result);
    }
    for (int i = 0; run && i < count; i++)
        wrong |= result[i] != (float)((double)first[i] + second[i]);
    return 3 * count;
}

typedef int one_case(double top, bool run);

static double top_for(one_case *sized, double mean)
{
    enum { SAMPLES = 50000, HALVINGS = 14 };
    double low = 1;
    double high = LARGEST;
    for (int halving = 0; halving < HALVINGS; halving++) {
        const double top = (low + high) / 2;
        double total = 0;
        for (int i = 0; i < SAMPLES; i++)
            total += sized(top, false);
        *(total < mean * SAMPLES ? &low : &high) = top;
    }
    return low;
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        one_case *run;
    } loops[] = {{"cblas_sgemm", sgemm_case}, {"cblas_dgemm", dgemm_case}, {"conv2d", conv2d_case},
                 {"softmax", softmax_case},   {"exp", exp_case},           {"add", add_case}};
    if (count == 1)
        return puts(openblas_get_corename()) < 0;
    size_t which = 0;
    while (which < KERF_COUNT_OF(loops) && strcmp(words[1], loops[which].name) != 0)
        which++;
    if (count != 4 || which == KERF_COUNT_OF(loops) || !kerf_plugin.open(NULL))
        return 2;
    const double top = top_for(loops[which].run, strtod(words[2], NULL));
    const double start = kerf_now();
    const double end = start + strtod(words[3], NULL);
    int64_t cases = 0;
    for (; cases % 256 != 0 || kerf_now() < end; cases++)
        loops[which].run(top, true);
    printf("%.0f\n", (double)cases / (kerf_now() - start));
    return wrong;
}
