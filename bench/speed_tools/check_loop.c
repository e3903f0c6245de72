/* What an author would write without kerf, for the kernels of examples/checks: random inputs, both
 * functions, and a comparison. Usage: check_loop KERNEL MEAN_ELEMENTS SECONDS. It prints cases a
 * second, at sizes that give a case about that many elements in all. */
#include "base/clock.h"
#include "base/random.h"
#include "examples/checks/kernels.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 1 << 15 };

static kerf_random dice;
static float x[ROOM], y[ROOM], y_again[ROOM];

static void fill(float *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(kerf_random_bits(&dice) >> 40) * 0x1p-23F - 1;
}

static int64_t draw_size(double mean)
{
    return kerf_between(&dice, 1, (int64_t)fmax(2 * mean - 1, 1));
}

static bool add_rms_quant(double elements)
{
    static int8_t expected[ROOM];
    static int8_t got[ROOM];
    const int64_t n = draw_size(elements / 3);
    fill(x, n);
    fill(y, n);
    memcpy(y_again, y, (size_t)n * sizeof *y);
    add_rms_quant_c(n, x, y, 1e-5F, expected);
    add_rms_quant_avx2(n, x, y_again, 1e-5F, got);
    for (int64_t i = 0; i < n; i++)
        if (abs(got[i] - expected[i]) > 1 || !(fabsf(y[i] - y_again[i]) <= 1e-6F * fabsf(y[i])))
            return false;
    return true;
}

static bool sad8x8(double elements)
{
    (void)elements;
    static uint8_t blocks[2][8 * 64];
    int64_t strides[2];
    for (int block = 0; block < 2; block++) {
        strides[block] = kerf_between(&dice, 8, 64);
        for (int64_t i = 0; i < 64; i++)
            blocks[block][i / 8 * strides[block] + i % 8] = (uint8_t)kerf_random_bits(&dice);
    }
    return sad8x8_c(blocks[0], strides[0], blocks[1], strides[1]) ==
           sad8x8_sse2(blocks[0], strides[0], blocks[1], strides[1]);
}

static bool dot_q8_0(double elements)
{
    static block_q8_0 blocks[2][ROOM / 32];
    const int64_t count = draw_size(elements / (64 + sizeof(block_q8_0)));
    fill(x, 32 * count);
    fill(y, 32 * count);
    quantize_q8_0(x, blocks[0], count);
    quantize_q8_0(y, blocks[1], count);
    return fabsf(dot_q8_0_c(count, blocks[0], blocks[1]) -
                 dot_q8_0_avx2(count, blocks[0], blocks[1])) <= 1e-4F * (float)count;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    bool (*const passes)(double) = argv[1][0] == 'a'   ? add_rms_quant
                                   : argv[1][0] == 's' ? sad8x8
                                                       : dot_q8_0;
    const double elements = fmin(strtod(argv[2], NULL), ROOM / 2.0);
    const double seconds = strtod(argv[3], NULL);
    const double start = kerf_now();
    int64_t cases = 0;
    for (; cases % 256 || kerf_now() - start < seconds; cases++)
        if (!passes(elements))
            return 1;
    printf("%.0f\n", (double)cases / (kerf_now() - start));
    return 0;
}
