/* kerf's own GPU kernels: correct code for the detectors to stay quiet on, in both languages. */
#include "targets/support/gpu/offer.h"

GPU_EMBED(gpu_cast_text, "targets/support/gpu/kernels/cast.cl");
GPU_EMBED(gpu_cdist_text, "targets/support/gpu/kernels/cdist.cl");
GPU_EMBED(gpu_cdist_backward_text, "targets/support/gpu/kernels/cdist_backward.cl");
GPU_EMBED(gpu_conv2d_text, "targets/support/gpu/kernels/conv2d.cl");
GPU_EMBED(gpu_gemm_text, "targets/support/gpu/kernels/gemm.cl");
GPU_EMBED(gpu_pad_text, "targets/support/gpu/kernels/pad.cl");
GPU_EMBED(gpu_softmax_text, "targets/support/gpu/kernels/softmax.cl");
GPU_EMBED(gpu_sum_text, "targets/support/gpu/kernels/sum.cl");

bool gpu_open_own_kernels(kerf_library *library)
{
    /* Each takes about a second to compile, so a run of all targets holds only a few. */
    static const gpu_built_in sources[] = {{"cast.cl", gpu_cast_text},
                                           {"cdist.cl", gpu_cdist_text},
                                           {"cdist_backward.cl", gpu_cdist_backward_text},
                                           {"conv2d.cl", gpu_conv2d_text},
                                           {"gemm.cl", gpu_gemm_text, true},
                                           {"pad.cl", gpu_pad_text, true},
                                           {"softmax.cl", gpu_softmax_text},
                                           {"sum.cl", gpu_sum_text, true}};
    return gpu_open_built_in(library, sources, KERF_COUNT_OF(sources));
}
