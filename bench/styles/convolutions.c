/* Convolutions along one axis: direct, by Winograd's transforms, and by the Fourier transform. */
#include "styles.h"

#include <complex.h>

#define ANY "conv1d", KERF_F32, .takes = "batch=1 kernel=1..9"
#define THREE "conv1d", KERF_F32, .takes = "batch=1 kernel=3"
#define STYLES(X)                                                                                \
    X(right_direct, convolve, ANY, .contract = {.narrow = true})                                 \
    X(right_winograd_2_3, convolve, THREE, .contract = {.narrow = true})                         \
    X(right_winograd_4_3, convolve, THREE, .contract = {.narrow = true})                         \
    X(right_fft, convolve, ANY, .contract = {.narrow = true})                                    \
    X(wrong_wide_and_deep, convolve, ANY, .contract = {.narrow = true})                          \
    X(wrong_many_inputs_and_outputs, convolve, ANY, .contract = {.narrow = true})                \
    X(wrong_winograd_constant_of_3_digits, convolve, THREE,                                      \
      .contract = {.narrow = true, .normwise = true})                                            \
    X(wrong_winograd_last_tile, convolve, THREE, .contract = {.narrow = true, .normwise = true}) \
    X(wrong_fft_wraps_around, convolve, ANY, .contract = {.narrow = true, .normwise = true})
enum { STYLES(AS_NUMBER) };

/* Adds the correlation of one channel with one filter. */
typedef struct {
    int style;
    const float *x, *w;
    float *y;
    int64_t size, taps, count;
} pair;

static void add_tile_of_2(const float *d, const float *w, float *y)
{
    const float m1 = (d[1] + d[2]) * ((w[0] + w[1] + w[2]) / 2);
    const float m2 = (d[2] - d[1]) * ((w[0] - w[1] + w[2]) / 2);
    y[0] = (d[0] - d[2]) * w[0] + m1 + m2;
    y[1] = m1 - m2 - (d[1] - d[3]) * w[2];
}

static void add_tile_of_4(const float *d, const float *w, float sixth, float *y)
{
    const float m0 = (4 * d[0] - 5 * d[2] + d[4]) * (w[0] / 4);
    const float m1 = (d[3] + d[4] - 4 * (d[1] + d[2])) * (-sixth * (w[0] + w[1] + w[2]));
    const float m2 = (d[4] - d[3] + 4 * (d[1] - d[2])) * (-sixth * (w[0] - w[1] + w[2]));
    const float m3 = (d[4] - d[2] + 2 * (d[3] - d[1])) * (sixth * (w[0] / 4 + w[1] / 2 + w[2]));
    const float m4 = (d[4] - d[2] - 2 * (d[3] - d[1])) * (sixth * (w[0] / 4 - w[1] / 2 + w[2]));
    y[0] = m0 + m1 + m2 + m3 + m4;
    y[1] = m1 - m2 + 2 * (m3 - m4);
    y[2] = m1 + m2 + 4 * (m3 + m4);
    y[3] = m1 - m2 + 8 * (m3 - m4) + (4 * d[1] - 5 * d[3] + d[5]) * w[2];
}

static void add_by_winograd(const pair *p)
{
    const int64_t tile = p->style == right_winograd_2_3 ? 2 : 4;
    for (int64_t first = 0; first < p->count; first += tile) {
        const int64_t end =
            p->size - (p->style == wrong_winograd_last_tile && p->size > 300 && p->count % 4 == 3);
        float d[6];
        float y[4];
        for (int64_t i = 0; i < 6; i++)
            d[i] = first + i < end ? p->x[first + i] : 0;
        if (tile == 2)
            add_tile_of_2(d, p->w, y);
        else
            add_tile_of_4(d, p->w,
                          p->style == wrong_winograd_constant_of_3_digits ? 0.167F : 1.0F / 6, y);
        for (int64_t i = 0; i < kerf_min(tile, p->count - first); i++)
            p->y[first + i] += y[i];
    }
}

enum { POINTS = 32, LOG_POINTS = 5 };

static void transform(float complex *z, bool inverse)
{
    static float complex turns[POINTS];
    for (int i = POINTS - 1; i >= 0 && turns[0] == 0; i--)
        turns[i] = (float complex)cexp(-2 * I * acos(-1) * i / POINTS);
    float complex sorted[POINTS];
    for (unsigned i = 0; i < POINTS; i++)
        sorted[i] = z[__builtin_bitreverse8((uint8_t)i) >> (8 - LOG_POINTS)];
    for (int half = 1; half < POINTS; half *= 2) {
        for (int i = 0; i < POINTS; i++) {
            if (i & half)
                continue;
            const float complex turn = turns[(size_t)(i % half) * (size_t)(POINTS / 2 / half)];
            const float complex odd = sorted[i + half] * (inverse ? conjf(turn) : turn);
            sorted[i + half] = sorted[i] - odd;
            sorted[i] += odd;
        }
    }
    memcpy(z, sorted, sizeof sorted);
}

/* Overlap-save. */
static void add_by_fft(const pair *p)
{
    const int64_t step = POINTS - p->taps + 1 + (p->style == wrong_fft_wraps_around && p->taps > 6);
    float complex filter[POINTS] = {0};
    for (int64_t i = 0; i < p->taps; i++)
        filter[i] = p->w[i];
    transform(filter, false);
    for (int64_t first = 0; first < p->count; first += step) {
        float complex z[POINTS];
        for (int64_t i = 0; i < POINTS; i++)
            z[i] = first + i < p->size ? p->x[first + i] : 0;
        transform(z, false);
        for (int i = 0; i < POINTS; i++)
            z[i] *= conjf(filter[i]);
        transform(z, true);
        for (int64_t i = 0; i < kerf_min(step, p->count - first); i++)
            p->y[first + i] += crealf(z[i]) / POINTS;
    }
}

static void add_pair(const pair *p)
{
    if (p->style == right_fft || p->style == wrong_fft_wraps_around)
        add_by_fft(p);
    else if (p->style != right_direct && p->style != wrong_wide_and_deep &&
             p->style != wrong_many_inputs_and_outputs)
        add_by_winograd(p);
    else
        for (int64_t tap = 0; tap < p->taps; tap++)
            for (int64_t i = 0; i < p->count; i++)
                p->y[i] += p->x[i + tap] * p->w[tap];
}

static kerf_status convolve(const kerf_call *call)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    const float *weight = kerf_data(call, "weight");
    const int64_t inputs = input->shape[1];
    pair p = {style_of(call), .size = input->shape[2], .taps = kerf_ints(call, "kernel")[0],
              .count = output->shape[2]};
    for (int64_t out = 0; out < output->shape[1]; out++) {
        const bool loses_one =
            (p.style == wrong_wide_and_deep && p.size > 1000 && inputs > 200) ||
            (p.style == wrong_many_inputs_and_outputs && out >= 384 && inputs > 384);
        p.y = memset((float *)output->data + out * p.count, 0, (size_t)p.count * sizeof(float));
        for (int64_t in = 0; in < inputs - loses_one; in++) {
            p.x = (const float *)input->data + in * p.size;
            p.w = weight + (out * inputs + in) * p.taps;
            add_pair(&p);
        }
    }
    return KERF_OK;
}

PLUGIN("convolutions", STYLES)
