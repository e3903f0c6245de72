/* The values of ONEDNN_MAX_CPU_ISA, for the targets of both versions. */
#ifndef KERF_TARGETS_ONEDNN_ISAS_H
#define KERF_TARGETS_ONEDNN_ISAS_H

#define ONEDNN_ISA_VARIABLE "ONEDNN_MAX_CPU_ISA"
#define ONEDNN_AVX512 "avx512f avx512bw avx512dq avx512vl"

/* X(the variable's value, the end of its constant's name, the CPU's flags) */
/* clang-format off */
#define ONEDNN_ISAS(X) \
    X("AVX512_CORE_AMX", avx512_core_amx, ONEDNN_AVX512 " amx_tile amx_int8 amx_bf16") \
    X("AVX512_CORE_BF16", avx512_core_bf16, ONEDNN_AVX512 " avx512_vnni avx512_bf16") \
    X("AVX512_CORE_VNNI", avx512_core_vnni, ONEDNN_AVX512 " avx512_vnni") \
    X("AVX512_CORE", avx512_core, ONEDNN_AVX512) \
    X("AVX2_VNNI", avx2_vnni, "avx2 avx_vnni") \
    X("AVX2", avx2, "avx2") \
    X("AVX", avx, "avx") \
    X("SSE41", sse41, "sse4_1")
#define ONEDNN3_ISAS(X) \
    X("AVX512_CORE_AMX_FP16", avx512_core_amx_fp16, ONEDNN_AVX512 " amx_tile amx_fp16") \
    X("AVX512_CORE_FP16", avx512_core_fp16, ONEDNN_AVX512 " avx512_fp16") \
    X("AVX2_VNNI_2", avx2_vnni_2, "avx2 avx_vnni avx_vnni_int8 avx_ne_convert") \
    ONEDNN_ISAS(X)
#define ONEDNN_ISA_ENTRY(name, constant, flags) {name, flags},
/* clang-format on */

#endif
