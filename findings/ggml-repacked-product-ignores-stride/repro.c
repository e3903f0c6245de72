// build: cc repro.c -o repro -lggml-cpu-haswell -lggml-base
// ggml_mul_mat with a repacked q4_0 weight reads four rows of a view as if they were dense.
// Seen with ggml 1.0.0, instruction set haswell, on AMD EPYC.
// Exits 0 if all is right, 125 if it cannot run here, and otherwise 1.
#include <ggml-cpu.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    ggml_backend_reg_t cpu = ggml_backend_cpu_reg();
    ggml_backend_dev_get_extra_bufts_t list =
        ggml_backend_reg_get_proc_address(cpu, "ggml_backend_dev_get_extra_bufts");
    ggml_backend_buffer_type_t *type = list(ggml_backend_reg_dev_get(cpu, 0));
    while (*type && strcmp(ggml_backend_buft_name(*type), "CPU_REPACK") != 0)
        type++;
    if (!*type)
        return 125;

    struct ggml_context *context = ggml_init((struct ggml_init_params){.mem_size = 1 << 20});
    struct ggml_tensor *ones = ggml_set_f32(ggml_new_tensor_2d(context, GGML_TYPE_F32, 32, 8), 1);
    char blocks[8 * 18];
    ggml_quantize_chunk(GGML_TYPE_Q4_0, ones->data, blocks, 0, 8, 32, NULL);
    struct ggml_tensor *weight = ggml_new_tensor_2d(context, GGML_TYPE_Q4_0, 32, 8);
    ggml_backend_buffer_t buffer = ggml_backend_buft_alloc_buffer(*type, sizeof blocks);
    weight->data = NULL;
    ggml_backend_tensor_alloc(buffer, weight, ggml_backend_buffer_get_base(buffer));
    if (!weight->extra)
        return 125;
    ggml_backend_tensor_set(weight, blocks, 0, sizeof blocks);

    // The left halves of these rows are ones, and the right halves zeros.
    struct ggml_tensor *wide = ggml_new_tensor_2d(context, GGML_TYPE_F32, 64, 4);
    for (int i = 0; i < 64 * 4; i++)
        ggml_set_f32_1d(wide, i, i % 64 < 32);
    struct ggml_tensor *result =
        ggml_mul_mat(context, weight, ggml_view_2d(context, wide, 32, 4, wide->nb[1], 0));
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, result);
    if (ggml_graph_compute_with_ctx(context, graph, 1) != GGML_STATUS_SUCCESS)
        return 125;
    printf("rows 0 and 1 give %g and %g\n", ggml_get_f32_1d(result, 0), ggml_get_f32_1d(result, 8));
    return ggml_get_f32_1d(result, 0) != ggml_get_f32_1d(result, 8);
}
