/* ggml's x86 dot products and quantizers against their plain twins. ggml picks its instruction set
 * as it compiles, so this file is built once for each, with its CPU flags in NEEDS. */
#include "ggml-cpu/quants.h"
#include "ggml-cpu/simd-mappings.h"
#include "ggml-cpu/vec.h"
#include "ggml-quants.h"

#include <kerf/check.h>

/* What ggml_cpu_init would fill in, without the rest of the back end. */
float ggml_table_f32_f16[1 << 16];
float ggml_table_f32_e8m0_half[1 << 8], ggml_table_f32_ue4m3[1 << 8],
    ggml_table_f32_f8_e4m3[1 << 8];

__attribute__((constructor)) static void fill_tables(void)
{
    for (int bits = 0; bits < 1 << 16; bits++)
        ggml_table_f32_f16[bits] = GGML_FP16_TO_FP32((ggml_fp16_t)bits);
    for (int bits = 0; bits < 1 << 8; bits++) {
        ggml_table_f32_e8m0_half[bits] = GGML_E8M0_TO_FP32_HALF((uint8_t)bits);
        ggml_table_f32_ue4m3[bits] = ggml_ue4m3_to_fp32((uint8_t)bits);
        ggml_table_f32_f8_e4m3[bits] = ggml_f8_e4m3_to_fp32((uint8_t)bits);
    }
}

/* Of ggml's core, the files under test name these, but the checks must reach none. */
#define NOT_REACHED(type, name, ...) \
    type name(__VA_ARGS__)           \
    {                                \
        abort();                     \
    }
NOT_REACHED(void, ggml_abort, const char *file, int line, const char *format, ...)
NOT_REACHED(size_t, ggml_row_size, enum ggml_type type, int64_t count)
NOT_REACHED(size_t, ggml_type_size, enum ggml_type type)
NOT_REACHED(const char *, ggml_type_name, enum ggml_type type)

/* Weights and activations. A q8_1 block keeps the sum of its 32 values in an f16. */
#define VALUES .min = -2000, .max = 2000

#define COMPARE_DOT(x_type, y_type)                                       \
    KERF_COMPARE_ON(t, NEEDS, ggml_vec_dot_##x_type##_##y_type##_generic, \
                    ggml_vec_dot_##x_type##_##y_type, (int)n, sum, 0, qx, 0, qy, 0, 1)

/* Both operands come from ggml's own quantizers. */
#define DOT(x_type, x_block, y_type, y_block)                                      \
    KERF_CHECK(dot_##x_type, t)                                                    \
    {                                                                              \
        const int64_t n = (x_block)*kerf_size(t, "blocks", 0, 2048 / (x_block));   \
        const float *x = kerf_in(t, "x", KERF_F32, n, VALUES);                     \
        const float *y = kerf_in(t, "y", KERF_F32, n, VALUES);                     \
        float *sum = kerf_out(t, "sum", KERF_F32, 1);                              \
        block_##x_type *qx = kerf_scratch(t, "qx", block_##x_type, n / (x_block)); \
        block_##y_type *qy = kerf_scratch(t, "qy", block_##y_type, n / (y_block)); \
        quantize_row_##x_type##_ref(x, qx, n);                                     \
        quantize_row_##y_type##_ref(y, qy, n);                                     \
        COMPARE_DOT(x_type, y_type);                                               \
    }

DOT(q1_0, QK1_0, q8_0, QK8_0)
DOT(q2_0, QK2_0, q8_0, QK8_0)
DOT(q4_0, QK4_0, q8_0, QK8_0)
DOT(q4_1, QK4_1, q8_1, QK8_1)
DOT(q5_0, QK5_0, q8_0, QK8_0)
DOT(q5_1, QK5_1, q8_1, QK8_1)
DOT(q8_0, QK8_0, q8_0, QK8_0)
DOT(mxfp4, QK_MXFP4, q8_0, QK8_0)
DOT(nvfp4, QK_NVFP4, q8_0, QK8_0)
DOT(iq4_nl, QK4_NL, q8_0, QK8_0)
DOT(iq4_xs, QK_K, q8_K, QK_K)
DOT(tq1_0, QK_K, q8_K, QK_K)
DOT(tq2_0, QK_K, q8_K, QK_K)
DOT(q2_K, QK_K, q8_K, QK_K)
DOT(q3_K, QK_K, q8_K, QK_K)
DOT(q4_K, QK_K, q8_K, QK_K)
DOT(q5_K, QK_K, q8_K, QK_K)
DOT(q6_K, QK_K, q8_K, QK_K)

/* An iq1_m block spreads its scale over the top four bits of four 16-bit words. */
static void set_iq1_m_scale(block_iq1_m *block, ggml_fp16_t scale)
{
    for (int word = 0; word < 4; word++) {
        uint8_t *top = &block->scales[2 * word + 1];
        *top = (uint8_t)((*top & 0x0F) | ((scale >> 4 * word) & 0x0F) << 4);
    }
}
#define SET_SCALE(block, scale) ((block)->d = (scale))

/* The quantizers of these types first search their lattices for seconds. But with a finite scale,
 * any bytes are a block. */
#define LATTICE_DOT(x_type, set_scale)                                                            \
    KERF_CHECK(dot_##x_type, t)                                                                   \
    {                                                                                             \
        const int64_t blocks = kerf_size(t, "blocks", 0, 8);                                      \
        const int64_t n = QK_K * blocks;                                                          \
        block_##x_type *qx = kerf_in(t, "qx", KERF_U8, blocks * (int64_t)sizeof *qx,              \
                                     .alignment = sizeof(ggml_fp16_t));                           \
        const ggml_fp16_t *scales = kerf_in(t, "scales", KERF_F16, blocks, .min = 0, .max = 100); \
        const float *y = kerf_in(t, "y", KERF_F32, n, VALUES);                                    \
        float *sum = kerf_out(t, "sum", KERF_F32, 1);                                             \
        block_q8_K *qy = kerf_scratch(t, "qy", block_q8_K, blocks);                               \
        for (int64_t i = 0; i < blocks; i++)                                                      \
            set_scale(&qx[i], scales[i]);                                                         \
        quantize_row_q8_K_ref(y, qy, n);                                                          \
        COMPARE_DOT(x_type, q8_K);                                                                \
    }

LATTICE_DOT(iq1_s, SET_SCALE)
LATTICE_DOT(iq1_m, set_iq1_m_scale)
LATTICE_DOT(iq2_xxs, SET_SCALE)
LATTICE_DOT(iq2_xs, SET_SCALE)
LATTICE_DOT(iq2_s, SET_SCALE)
LATTICE_DOT(iq3_xxs, SET_SCALE)
LATTICE_DOT(iq3_s, SET_SCALE)

/* The products of floats have no twin in ggml, so here is one. */
#define AS_IT_IS(value) (value)
#define FROM_F8(bits) ggml_f8_e4m3_to_fp32(bits)
#define FLOAT_DOT(name, x_type, x_dtype, from_x, y_type, y_dtype, from_y)                 \
    static void plain_dot_##name(int64_t n, float *sum, const x_type *x, const y_type *y) \
    {                                                                                     \
        double total = 0;                                                                 \
        for (int64_t i = 0; i < n; i++)                                                   \
            total += (double)from_x(x[i]) * (double)from_y(y[i]);                         \
        *sum = (float)total;                                                              \
    }                                                                                     \
    KERF_CHECK(dot_##name, t)                                                             \
    {                                                                                     \
        const int64_t n = kerf_size(t, "n", 0, 4096);                                     \
        void *x = kerf_in(t, "x", x_dtype, n);                                            \
        void *y = kerf_in(t, "y", y_dtype, n);                                            \
        float *sum = kerf_out(t, "sum", KERF_F32, 1);                                     \
        KERF_COMPARE_CALLS_ON(t, NEEDS, plain_dot_##name(n, sum, x, y),                   \
                              ggml_vec_dot_##name((int)n, sum, 0, x, 0, y, 0, 1));        \
    }

FLOAT_DOT(f32, float, KERF_F32, AS_IT_IS, float, KERF_F32, AS_IT_IS)
FLOAT_DOT(f16, ggml_fp16_t, KERF_F16, GGML_FP16_TO_FP32, ggml_fp16_t, KERF_F16, GGML_FP16_TO_FP32)
FLOAT_DOT(bf16, ggml_bf16_t, KERF_BF16, GGML_BF16_TO_FP32, ggml_bf16_t, KERF_BF16,
          GGML_BF16_TO_FP32)
FLOAT_DOT(f16_f32, ggml_fp16_t, KERF_F16, GGML_FP16_TO_FP32, float, KERF_F32, AS_IT_IS)
FLOAT_DOT(f8_e4m3_f32, uint8_t, KERF_F8E4M3FN, FROM_F8, float, KERF_F32, AS_IT_IS)

/* These two are the only quantizers with x86 code. A block is a struct, so it is compared by bytes.
 */
#define QUANTIZE(type)                                                                  \
    KERF_CHECK(quantize_##type, t)                                                      \
    {                                                                                   \
        const int64_t blocks = kerf_size(t, "blocks", 0, 64);                           \
        const float *x = kerf_in(t, "x", KERF_F32, QK8_0 * blocks, VALUES);             \
        block_##type *q = kerf_out(t, "q", KERF_I8, blocks * (int64_t)sizeof *q,        \
                                   .alignment = _Alignof(block_##type));                \
        KERF_COMPARE_ON(t, NEEDS, quantize_row_##type##_ref, quantize_row_##type, x, q, \
                        QK8_0 *blocks);                                                 \
    }

QUANTIZE(q8_0)
QUANTIZE(q8_1)
