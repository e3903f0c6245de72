/* The x86 variants of ggml's CPU back end, as GGML_CPU_ALL_VARIANTS names them. Widest first. */
#ifndef KERF_TARGETS_GGML_VARIANTS_H
#define KERF_TARGETS_GGML_VARIANTS_H

#define GGML_HASWELL "avx f16c fma avx2 bmi2"
#define GGML_SKYLAKEX GGML_HASWELL " avx512f avx512cd avx512vl avx512dq avx512bw"

/* X(name, the CPU's flags, what ggml_cpu_has_... must say of a build that is taken for it) */
/* clang-format off */
#define GGML_VARIANTS(X) \
    X("sapphirerapids", GGML_SKYLAKEX " avx512vbmi avx512_vnni avx512_bf16 amx_tile amx_int8", "amx_int8") \
    X("zen4", GGML_SKYLAKEX " avx512vbmi avx512_vnni avx512_bf16", "avx512_bf16 avx512_vbmi") \
    X("cooperlake", GGML_SKYLAKEX " avx512_vnni avx512_bf16", "avx512_bf16") \
    X("icelake", GGML_SKYLAKEX " avx512vbmi avx512_vnni", "avx512_vnni avx512_vbmi") \
    X("cascadelake", GGML_SKYLAKEX " avx512_vnni", "avx512_vnni") \
    X("cannonlake", GGML_SKYLAKEX " avx512vbmi", "avx512_vbmi") \
    X("skylakex", GGML_SKYLAKEX, "avx512") \
    X("alderlake", GGML_HASWELL " avx_vnni", "avx_vnni") \
    X("haswell", GGML_HASWELL, "avx2") \
    X("piledriver", "avx f16c fma", "fma") \
    X("ivybridge", "avx f16c", "f16c") \
    X("sandybridge", "avx", "avx") \
    X("sse42", "sse4_2", "ssse3") \
    X("x64", "sse2", "")
/* clang-format on */

#endif
