/* kerf's own SIMD kernels: correct code for the detectors to stay quiet on, built with sanitizers
 * and coverage. */
#include "targets/simd/kernels.h"

#include <string.h>
#include <sys/prctl.h>

/* None of them has state that a run changes. */
#define KERNEL(...)                                    \
    {                                                  \
        __VA_ARGS__, .contract = {.concurrent = true } \
    }

#define CAST(name, from, to, isa) \
    KERNEL(name, "cast", from, to, .validates = "input output", .run = cast_##isa)

/* clang-format off */
#define KERNELS(isa, flags, width) static const kerf_kernel isa##_kernels[] = { \
    KERNEL("gemm_f32", "gemm", KERF_F32, .takes = "layout trans_a trans_b alpha beta", \
           .layouts = "a=gapped|reversed b=gapped|reversed c=rows", .validates = "m n k a b c", \
           .run = gemm_##isa), \
    KERNEL("conv2d_nhwc_f32", "conv2d", KERF_F32, \
           .takes = "stride dilation pad_begin pad_end groups has_bias output_min output_max", \
           .layouts = "input=permuted|gapped weight=2310 output=0231|rows", \
           .create = simd_create_conv2d, .destroy = kerf_free, \
           .varies = "batch size input output", .run = conv2d_##isa), \
    KERNEL("pad_f32", "pad", KERF_F32, .takes = "mode", .layouts = "input=rows output=rows", \
           .validates = "before after input output", .run = pad_##isa), \
    KERNEL("softmax_f32", "softmax", KERF_F32, .takes = "axis", .layouts = "input=in_place", \
           .validates = "axis input output", .run = softmax_##isa), \
    KERNEL("exp_f32", "exp", KERF_F32, .layouts = "input=in_place", .validates = "input output", \
           .run = exp_##isa), \
    KERNEL("sum_f32", "sum", KERF_F32, .takes = "keep rank=1..", .layouts = "input=rows", \
           .validates = "output", .run = sum_##isa), \
    CAST("cast_f32_f16", KERF_F32, KERF_F16, isa), \
    CAST("cast_f16_f32", KERF_F16, KERF_F32, isa), \
    CAST("cast_f32_bf16", KERF_F32, KERF_BF16, isa), \
    CAST("cast_bf16_f32", KERF_BF16, KERF_F32, isa), \
    CAST("cast_f32_i32", KERF_F32, KERF_I32, isa), \
    CAST("cast_i32_f32", KERF_I32, KERF_F32, isa)};

#define ISA_ENTRY(isa, flags, width) {#isa, flags},
#define BUILD_ENTRY(isa, flags, width) {#isa, isa##_kernels, KERF_COUNT_OF(isa##_kernels), width},
/* clang-format on */

SIMD_ISAS(KERNELS)

static const kerf_isa isas[] = {SIMD_ISAS(ISA_ENTRY){0}};

static const struct build {
    const char *isa;
    const kerf_kernel *kernels;
    size_t count;
    int sve_bytes;
} builds[] = {SIMD_ISAS(BUILD_ENTRY)};

/* Whether the CPU can run a build. For SVE that sets the width, which forks and threads inherit. */
static bool prepare_cpu(const struct build *build)
{
#if defined(__aarch64__)
    const int width = build->sve_bytes ? prctl(PR_SVE_SET_VL, build->sve_bytes) : 0;
    return width >= 0 && (width & PR_SVE_VL_LEN_MASK) == build->sve_bytes;
#else
    return build->kernels == avx512_kernels ? __builtin_cpu_supports("avx512bw")
                                            : __builtin_cpu_supports("avx2");
#endif
}

static bool choose_isa(kerf_library *library)
{
    library->version = "kerf " KERF_VERSION;
    if (library->wanted_path) {
        library->error = "it is built in, and takes no library";
        return false;
    }
    for (const struct build *build = builds; build < builds + KERF_COUNT_OF(builds); build++) {
        if ((library->wanted_isa && strcmp(library->wanted_isa, build->isa) != 0) ||
            !prepare_cpu(build))
            continue;
        library->kernels = build->kernels;
        library->kernel_count = build->count;
        library->isa = build->isa;
        return true;
    }
    library->error =
        library->wanted_isa ? "this CPU lacks that instruction set" : "this CPU lacks avx2";
    return false;
}

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "simd",
    .summary = "kerf's own AVX2, AVX-512, NEON and SVE kernels",
    .open = choose_isa,
    .isas = isas,
};
