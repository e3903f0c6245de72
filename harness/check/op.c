/* The op and the kernel that stand for one comparison. The op's rules ask the body. */
#include "base/text.h"
#include "harness/check/sides.h"
#include "harness/check/trace.h"
#include "harness/check/values.h"

#include <string.h>

/* A parameter that this case does not draw keeps its plain value. */
static kerf_range range_rule(const kerf_args *args, int axis)
{
    (void)axis;
    const kerf_check_kernel *kernel = kerf_check_kernel_of(args->op);
    const int draw = kernel->draw_of_param[args->param];
    const kerf_drawn *drawn = &kernel->model->traced[draw];
    const double plain = args->op->params[args->param].plain;
    kerf_trace(kernel->model, args->params, draw);
    return drawn->made ? (kerf_range){drawn->values.min, drawn->values.max}
                       : (kerf_range){plain, plain};
}

/* The cost of an output element is not known. The product of all sizes is about that of them all,
 * as in a matrix product. */
static int64_t shape_rule(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_check_kernel *kernel = kerf_check_kernel_of(args->op);
    kerf_check_model *model = kernel->model;
    double work = 1;
    double inputs = 1;
    double outputs = 1;
    kerf_trace(model, args->params, model->draw_count);
    if (kernel->returned >= 0)
        shapes[kernel->returned] = (kerf_shape){0};
    for (int i = 0; i < model->draw_count; i++) {
        const kerf_draw *draw = &model->draws[i];
        const kerf_drawn *drawn = &model->traced[i];
        if (draw->kind == KERF_DRAWS_SIZE && drawn->made && drawn->value > 1)
            work *= drawn->value;
        if (!kerf_draws_buffer(draw->kind))
            continue;
        const int64_t count = drawn->made ? kerf_min(drawn->count, 2 * KERF_MAX_HUGE) : 0;
        const int64_t rows = drawn->made ? kerf_min(drawn->rows, 2 * KERF_MAX_HUGE) : 1;
        shapes[draw->index] =
            draw->has_rows ? (kerf_shape){2, {rows, count}} : (kerf_shape){1, {count}};
        double *most = draw->kind == KERF_DRAWS_IN ? &inputs : &outputs;
        if ((double)rows * (double)count > *most)
            *most = (double)rows * (double)count;
    }
    const double terms = work / outputs < inputs ? work / outputs : inputs;
    /* Beyond this, the size of the inputs says it. */
    return terms < KERF_MAX_ELEMENTS ? (int64_t)terms : KERF_MAX_ELEMENTS;
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    const kerf_check_kernel *kernel = kerf_check_kernel_of(args->op);
    const kerf_tensor *view = &args->tensors[tensor];
    const kerf_format *format = kerf_format_of(view->dtype);
    kerf_trace(kernel->model, args->params, kernel->model->draw_count);
    const int draw = kernel->draw_of_tensor[tensor];
    const kerf_drawn *traced = kernel->model->traced;
    const kerf_values values = args->all_values && traced[draw].made
                                   ? kerf_all_values(kernel->model, draw, traced)
                                   : traced[draw].values;
    kerf_fold_values(&values, format->scalar, bits, kerf_elements(view) * format->parts);
}

/* Integers are compared as i64, and floats in the narrower of the two types. */
static kerf_dtype returned_dtype(const kerf_comparison *about)
{
    if (about->by_kernel.kind != KERF_RETURNS_FLOAT)
        return KERF_I64;
    return about->by_kernel.size == sizeof(float) || about->by_reference.size == sizeof(float)
               ? KERF_F32
               : KERF_F64;
}

/* Also says what the kernel takes of layouts. */
static void describe_draws(kerf_check_kernel *kernel, kerf_param *params, kerf_operand *tensors,
                           kerf_text *layouts)
{
    static const kerf_param_kind kinds[] = {KERF_SIZE, KERF_SCALAR, KERF_CHOICE};
    const kerf_check_model *model = kernel->model;
    const bool wide = kerf_format_of(model->dtype)->scalar == KERF_F64;
    for (int i = 0; i < model->draw_count; i++) {
        const kerf_draw *draw = &model->draws[i];
        if (!kerf_draws_buffer(draw->kind)) {
            params[draw->index] = (kerf_param){draw->name, kinds[draw->kind],
                                               .plain = wide ? draw->plain : (float)draw->plain,
                                               .range = range_rule, .choices = draw->choices};
            kernel->draw_of_param[draw->index] = i;
            continue;
        }
        const kerf_role role = draw->kind == KERF_DRAWS_IN      ? KERF_INPUT
                               : draw->kind == KERF_DRAWS_INOUT ? KERF_IN_OUT
                                                                : KERF_OUTPUT;
        tensors[draw->index] = (kerf_operand){draw->name, role, draw->dtype, draw->alignment};
        kernel->draw_of_tensor[draw->index] = i;
        if (draw->has_rows)
            kerf_text_printf(layouts, "%s=rows%s ", draw->name, draw->reversed ? "|flipped" : "");
    }
}

kerf_kernel kerf_kernel_of_site(kerf_check_model *model, const kerf_site *site, const char *name,
                                const char *op_name, const kerf_op **op)
{
    const kerf_comparison *about = &site->about;
    kerf_check_kernel *kernel = kerf_new(1, sizeof *kernel);
    kerf_param *params = kerf_new((size_t)model->param_count + 1, sizeof *params);
    kerf_operand *tensors = kerf_new((size_t)model->tensor_count + 2, sizeof *tensors);
    kerf_text layouts = {0};
    *kernel = (kerf_check_kernel){
        .op = {op_name, kerf_format_string("as %s gives", about->reference),
               "the check's reference", KERF_DTYPE_BIT(model->dtype), .params = params,
               .tensors = tensors, .shape = shape_rule, .constrain = constrain, .is_check = true},
        model,
        site,
        kerf_format_string("%s:%d: its reference %.*s", basename(about->file), about->line,
                           (int)strcspn(about->reference, "("), about->reference),
        about->by_kernel.kind == KERF_RETURNS_NOTHING ? -1 : model->tensor_count};
    describe_draws(kernel, params, tensors, &layouts);
    if (kernel->returned >= 0) {
        const bool taken = kerf_tensor_index(&kernel->op, "result") >= 0 ||
                           kerf_param_index(&kernel->op, "result") >= 0;
        tensors[kernel->returned] =
            (kerf_operand){taken ? "returned_value" : "result", KERF_OUTPUT, returned_dtype(about)};
        kernel->draw_of_tensor[kernel->returned] = -1;
    }
    *op = &kernel->op;
    kerf_kernel made = {name,
                        op_name,
                        model->dtype,
                        .layouts = layouts.data,
                        .contract = *model->contract,
                        .run = kerf_run_kernel_side,
                        .cpu_flags = about->cpu_flags};
    made.contract.wide_arguments |= model->has_wide_size;
    return made;
}
