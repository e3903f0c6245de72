#include "harness/check/argument.h"

#include "harness/check/trace.h"
#include "harness/check/values.h"

bool kerf_maps_elements(const kerf_case *it, const kerf_geometry *geometry, int tensor)
{
    const kerf_check_kernel *kernel = kerf_check_kernel_of(it->op);
    bool has_buffer = false;
    for (int output = 0; output < geometry->count; output++) {
        if (!kerf_is_output(it->op, output) || output == kernel->returned ||
            kernel->model->draws[kernel->draw_of_tensor[output]].kind == KERF_DRAWS_SCRATCH)
            continue;
        if (geometry->elements[output] != geometry->elements[tensor])
            return false;
        has_buffer = true;
    }
    return has_buffer || (kernel->returned >= 0 && geometry->elements[tensor] == 1);
}

kerf_values kerf_all_values_in(const kerf_case *it, int tensor)
{
    const kerf_check_kernel *kernel = kerf_check_kernel_of(it->op);
    kerf_trace(kernel->model, it->params, kernel->model->draw_count);
    return kerf_all_values(kernel->model, kernel->draw_of_tensor[tensor], kernel->model->traced);
}
