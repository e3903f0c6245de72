/* What a kernel's author writes without kerf: fill, call, a naive reference in double, compare.
 *
 *     loop KERNEL SECONDS    prints the cases a second
 *     loop KERNEL 0          prints the cases, as a list of kerf's JSON
 *
 * So that both test the same cases, its sizes, strides and attributes come from kerf's generator,
 * before the clock starts. Its values are uniform. */
#include "base/clock.h"
#include "bench/speed_tools/kernels.h"
#include "harness/case/json.h"
#include "harness/exec/call.h"
#include "harness/generate/generate.h"

#include <stdio.h>
#include <stdlib.h>

enum { CASES = 1 << 17, PRINTED_CASES = 1 << 14, ROOM = KERF_MAX_SPAN / sizeof(float) + 4 };

typedef union {
    gemm_sizes gemm;
    window_sizes window;
} sizes;

static float first[ROOM], second[ROOM], old[ROOM], result[ROOM];
static kerf_random values = {1};

static void fill(float *matrix, int rows, int columns, int step)
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            matrix[i * step + j] = (float)kerf_signed_unit(&values);
}

static bool is_close(float got, double expected)
{
    return fabs(got - expected) <= 1e-3 * (1 + fabs(expected));
}

static bool check_gemm(const sizes *any)
{
    const gemm_sizes s = any->gemm;
    fill(first, s.trans_a ? s.k : s.m, s.trans_a ? s.m : s.k, s.lda);
    fill(second, s.trans_b ? s.n : s.k, s.trans_b ? s.k : s.n, s.ldb);
    fill(old, s.m, s.n, s.n);
    for (int i = 0; i < s.m; i++)
        for (int j = 0; j < s.n; j++)
            result[i * s.ldc + j] = old[i * s.n + j];
    gemm(&s, first, second, result);
    bool right = true;
    for (int i = 0; i < s.m; i++) {
        for (int j = 0; j < s.n; j++) {
            double sum = 0;
            for (int l = 0; l < s.k; l++)
                sum += (double)first[s.trans_a ? l * s.lda + i : i * s.lda + l] *
                       second[s.trans_b ? j * s.ldb + l : l * s.ldb + j];
            right &= is_close(result[i * s.ldc + j], s.alpha * sum + s.beta * old[i * s.n + j]);
        }
    }
    return right;
}

/* For pooling the mean of one channel, and else the sum over those of a group. */
static inline double window_at(const window_sizes *s, bool pooling, int image, int y, int x,
                               int channel)
{
    double sum = 0;
    int taps = 0;
    for (int i = 0; i < s->kernel[0]; i++) {
        for (int j = 0; j < s->kernel[1]; j++) {
            const int row = y * s->stride[0] - s->begin[0] + i * s->dilation[0];
            const int column = x * s->stride[1] - s->begin[1] + j * s->dilation[1];
            if (row < 0 || row >= s->size[0] || column < 0 || column >= s->size[1])
                continue;
            const int pixel = ((image * s->size[0] + row) * s->size[1] + column) * s->groups;
            const int tap = (channel * s->kernel[0] + i) * s->kernel[1] + j;
            taps++;
            if (pooling)
                sum += first[pixel * s->inputs + channel];
            for (int c = 0; !pooling && c < s->inputs; c++)
                sum += (double)first[(pixel + channel / s->outputs) * s->inputs + c] *
                       second[tap * s->inputs + c];
        }
    }
    return pooling ? sum / taps : sum;
}

static inline bool check_windows(const window_sizes *s, bool pooling)
{
    const int channels = s->groups * s->outputs;
    fill(first, 1, s->batch * s->size[0] * s->size[1] * s->groups * s->inputs, 0);
    fill(second, !pooling, channels * s->kernel[0] * s->kernel[1] * s->inputs, 0);
    bool right = pooling ? avg_pool2d(s, first, result) : conv2d(s, first, second, result);
    const float *got = result;
    for (int image = 0; image < s->batch; image++)
        for (int y = 0; y < s->out[0]; y++)
            for (int x = 0; x < s->out[1]; x++)
                for (int channel = 0; channel < channels; channel++)
                    right &= is_close(*got++, window_at(s, pooling, image, y, x, channel));
    return right;
}

static bool check_conv2d(const sizes *any)
{
    return check_windows(&any->window, false);
}

static bool check_avg_pool2d(const sizes *any)
{
    return check_windows(&any->window, true);
}

/* Scalars stay within what its tolerance can judge. */
static float tamed(float scalar)
{
    return scalar == 0 || (fabsf(scalar) > 1e-3F && fabsf(scalar) < 8) ? scalar : 2;
}

static bool draw(size_t which, int count, sizes *drawn, bool print)
{
    static kerf_case it;
    const kerf_kernel *kernel = &kerf_plugin.kernels[which];
    kerf_random random = {1};
    kerf_domain domain;
    kerf_error error;
    if (!kerf_domain_of_kernel(kernel, &kernel->contract, &domain, &error))
        return false;
    for (int i = 0; i < count; i++) {
        kerf_geometry geometry;
        if (!kerf_generate(&domain, &random, &it) || !kerf_case_geometry(&it, &geometry))
            return false;
        const kerf_call call = {kernel, &it, geometry.tensors};
        if (which == 0) {
            gemm_sizes *s = &drawn[i].gemm;
            *s = gemm_sizes_of(&call);
            s->alpha = tamed(s->alpha);
            s->beta = tamed(s->beta);
        } else {
            drawn[i].window = window_sizes_of(&call, which == 2);
        }
        if (print) {
            kerf_text json = {0};
            kerf_case_to_json(&it, &json);
            printf("%s%s%s", i ? "," : "[", json.data, i + 1 < count ? "" : "]");
            kerf_text_free(&json);
        }
    }
    return true;
}

int main(int count, char **words)
{
    static bool (*const checks[])(const sizes *) = {check_gemm, check_conv2d, check_avg_pool2d};
    static sizes drawn[CASES];
    size_t which = 0;
    while (count == 3 && which < KERF_COUNT_OF(checks) &&
           !kerf_same(words[1], kerf_plugin.kernels[which].name))
        which++;
    if (count != 3 || which == KERF_COUNT_OF(checks) || !kerf_plugin.open(NULL))
        return 2;
    const double seconds = strtod(words[2], NULL);
    if (!draw(which, seconds > 0 ? CASES : PRINTED_CASES, drawn, seconds == 0))
        return 2;
    const double start = kerf_now();
    int64_t cases = 0;
    for (; kerf_now() - start < seconds; cases++)
        if (!checks[which](&drawn[cases % CASES]))
            return 1;
    if (seconds > 0)
        printf("%.0f\n", (double)cases / seconds);
    return 0;
}
