#include "targets/support/cblas/call.h"

#include <stdlib.h>

typedef struct {
    const cblas_function *function;
    cblas_arguments arguments;
    int pair_count;
    union {
        float f32[2];
        double f64[2];
    } pairs[2]; /* a complex alpha and beta */
    bool too_wide;
} argument_list;

static bool is_single(const cblas_function *function)
{
    return kerf_format_of(function->dtype)->scalar == KERF_F32;
}

static bool is_complex(const cblas_function *function)
{
    return kerf_format_of(function->dtype)->parts == 2;
}

int64_t cblas_lowest(const kerf_tensor *vector)
{
    return kerf_min(0, kerf_max(vector->shape[0] - 1, 0) * vector->strides[0]);
}

/* The layouts are row-major and then column-major. */
static int64_t leading_dimension(const kerf_call *call, const kerf_tensor *matrix)
{
    return matrix->strides[kerf_int(call, "layout")];
}

int64_t cblas_integer(const kerf_call *call, const cblas_word *word)
{
    switch (word->kind) {
    case CBLAS_CHOICE:
        return word->enumerators[kerf_int(call, word->name)].value;
    case CBLAS_MATRIX:
        return leading_dimension(call, kerf_tensor_of(call, word->name));
    case CBLAS_VECTOR:
        return kerf_tensor_of(call, word->name)->strides[0];
    default:
        return kerf_int(call, word->name);
    }
}

static void add_integer(argument_list *list, int64_t integer)
{
    const bool wide = list->function->build->wide;
    cblas_pass_integer(&list->arguments, wide, integer);
    list->too_wide |= !wide && llabs(integer) > INT32_MAX;
}

static void store(const cblas_function *function, void *element, double real, double imaginary)
{
    const double parts[] = {real, imaginary};
    for (int part = 0; part <= is_complex(function); part++) {
        if (is_single(function))
            ((float *)element)[part] = (float)parts[part];
        else
            ((double *)element)[part] = parts[part];
    }
}

/* Netlib's index into a vector is an integer that runs one step past the end. Its wrappers for
 * complex numbers at level 2, whose first argument is the layout, count the parts. */
static void add_vector(argument_list *list, const kerf_tensor *vector)
{
    const cblas_function *function = list->function;
    const kerf_format *format = kerf_format_of(vector->dtype);
    const int parts = function->routine->words[0]->kind == CBLAS_CHOICE ? format->parts : 1;
    const int64_t reach = kerf_max(vector->shape[0], 1) * llabs(vector->strides[0]) * parts;
    list->too_wide |= !function->build->wide && reach >= INT32_MAX;
    cblas_pass_pointer(&list->arguments,
                       (char *)vector->data + cblas_lowest(vector) * (int64_t)format->size);
    add_integer(list, vector->strides[0]);
}

static void add_word(argument_list *list, const kerf_call *call, const cblas_word *word)
{
    cblas_arguments *arguments = &list->arguments;
    if (word->kind == CBLAS_CHOICE) {
        cblas_pass_integer(arguments, false, cblas_integer(call, word));
    } else if (word->kind == CBLAS_SCALAR && is_complex(list->function)) {
        void *pair = &list->pairs[list->pair_count++];
        store(list->function, pair, kerf_scalar(call, word->name), kerf_scalar(call, word->detail));
        cblas_pass_pointer(arguments, pair);
    } else if (word->kind == CBLAS_SCALAR || word->kind == CBLAS_REAL) {
        cblas_pass_real(arguments, !is_single(list->function),
                        word->name ? kerf_scalar(call, word->name) : 0);
    } else if (word->kind == CBLAS_VECTOR) {
        add_vector(list, kerf_tensor_of(call, word->name));
    } else if (word->kind == CBLAS_SIZE) {
        add_integer(list, kerf_int(call, word->name));
    } else {
        const kerf_tensor *tensor = kerf_tensor_of(call, word->name);
        cblas_pass_pointer(arguments, tensor->data);
        if (word->kind == CBLAS_MATRIX)
            add_integer(list, leading_dimension(call, tensor));
    }
}

kerf_status cblas_run(const kerf_call *call)
{
    const cblas_function *function = kerf_context(call);
    argument_list list = {function};
    for (const cblas_word *const *word = function->routine->words; *word; word++)
        add_word(&list, call, *word);
    if (list.too_wide)
        return KERF_UNSUPPORTED;

    cblas_size_pool(function->build, kerf_pool_threads(call));
    const cblas_result result = function->routine->result;
    if (result == CBLAS_RETURNS_NOTHING) {
        cblas_invoke(function->address, &list.arguments);
    } else if (result == CBLAS_RETURNS_INDEX) {
        /* It is one of the library's integers or a size_t. The narrower of them suits both. */
        const bool wide = function->build->wide && sizeof(size_t) == 8;
        *(int64_t *)kerf_data(call, "result") =
            cblas_invoke_for_integer(function->address, &list.arguments, wide);
    } else {
        const bool wide = result == CBLAS_RETURNS_DOUBLE || !is_single(function);
        store(function, kerf_data(call, "result"),
              cblas_invoke_for_real(function->address, &list.arguments, wide), 0);
    }
    return KERF_OK;
}
