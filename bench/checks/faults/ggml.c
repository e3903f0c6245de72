// clang-format off
// build: clang -w -mavx2 -mfma -mf16c -mbmi2 -fsanitize=alignment,shift-base -ffunction-sections -Wl,--gc-sections -IGGML/include -IGGML/src -IGGML/src/ggml-cpu ggml.c GGML/src/ggml-quants.c GGML/src/ggml-cpu/arch/x86/quants.c -o faults -lm
// clang-format on
// Shows without kerf where ggml 1.0.0's AVX2 code is undefined, which UBSan prints, and where its
// quantizer differs from the reference. Exits 0 if those two agree.
#include "ggml-cpu/quants.h"
#include "ggml-quants.h"

#include <stdio.h>
#include <string.h>

float ggml_table_f32_f16[1 << 16];

int main(void)
{
    static _Alignas(64) block_q8_K y[2];
    static _Alignas(64) block_q8_0 y8[4];
    static _Alignas(64) block_q1_0 q1_0[1];
    static _Alignas(64) block_iq1_s iq1_s[1];
    static _Alignas(64) block_iq3_s iq3_s[1];
    float sum;
    ggml_vec_dot_q1_0_q8_0(QK1_0, &sum, 0, q1_0, 0, y8, 0, 1);
    ggml_vec_dot_iq1_s_q8_K(QK_K, &sum, 0, iq1_s, 0, y, 0, 1);
    memset(iq3_s->signs, 0xFF, sizeof iq3_s->signs);
    ggml_vec_dot_iq3_s_q8_K(QK_K, &sum, 0, iq3_s, 0, y, 0, 1);

    const float tie[QK8_0] = {127, 0.5f};
    block_q8_0 plain, fast;
    quantize_row_q8_0_ref(tie, &plain, QK8_0);
    quantize_row_q8_0(tie, &fast, QK8_0);
    printf("0.5 becomes %d in the reference, and %d with AVX2\n", plain.qs[1], fast.qs[1]);
    return plain.qs[1] != fast.qs[1];
}
