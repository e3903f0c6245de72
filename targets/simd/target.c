/* kerf's own SIMD kernels: correct code for the detectors to stay quiet on, built with sanitizers
 * and coverage. */
#include "targets/simd/kernels.h"

#include <string.h>

#define CAST(name, from, to, isa)                 \
    {                                             \
        name, "cast", from, to, .run = cast_##isa \
    }

/* clang-format off */
#define KERNELS(isa) { \
    {"gemm_f32", "gemm", KERF_F32, .takes = "layout trans_a trans_b alpha beta", \
     .layouts = "a=gapped|reversed b=gapped|reversed c=rows", .run = gemm_##isa}, \
    {"conv2d_nhwc_f32", "conv2d", KERF_F32, \
     .takes = "stride dilation pad_begin pad_end groups has_bias output_min output_max", \
     .layouts = "input=permuted|gapped weight=2310 output=0231|rows", .run = conv2d_##isa}, \
    {"pad_f32", "pad", KERF_F32, .takes = "mode", .layouts = "input=rows output=rows", \
     .run = pad_##isa}, \
    {"softmax_f32", "softmax", KERF_F32, .takes = "axis", .layouts = "input=in_place", \
     .run = softmax_##isa}, \
    {"exp_f32", "exp", KERF_F32, .layouts = "input=in_place", .run = exp_##isa}, \
    {"sum_f32", "sum", KERF_F32, .takes = "keep rank=1..", .layouts = "input=rows", \
     .run = sum_##isa}, \
    CAST("cast_f32_f16", KERF_F32, KERF_F16, isa), \
    CAST("cast_f16_f32", KERF_F16, KERF_F32, isa), \
    CAST("cast_f32_bf16", KERF_F32, KERF_BF16, isa), \
    CAST("cast_bf16_f32", KERF_BF16, KERF_F32, isa), \
    CAST("cast_f32_i32", KERF_F32, KERF_I32, isa), \
    CAST("cast_i32_f32", KERF_I32, KERF_F32, isa)}
/* clang-format on */

static const kerf_kernel avx2_kernels[] = KERNELS(avx2);
static const kerf_kernel avx512_kernels[] = KERNELS(avx512);

static const kerf_isa isas[] = {
    {"avx512", "avx512f avx512bw avx512dq avx512vl"}, {"avx2", "avx2 fma f16c"}, {0}};

static bool choose_isa(kerf_library *library)
{
    const bool wide = library->wanted_isa ? strcmp(library->wanted_isa, "avx512") == 0
                                          : __builtin_cpu_supports("avx512bw");
    library->kernels = wide ? avx512_kernels : avx2_kernels;
    library->kernel_count = KERF_COUNT_OF(avx2_kernels);
    library->isa = wide ? "avx512" : "avx2";
    library->version = "kerf " KERF_VERSION;
    library->error =
        library->wanted_path ? "it is built in, and takes no library" : "this CPU lacks avx2";
    return !library->wanted_path && __builtin_cpu_supports("avx2");
}

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "simd",
    .summary = "kerf's own AVX2 and AVX-512 kernels",
    .open = choose_isa,
    .isas = isas,
};
