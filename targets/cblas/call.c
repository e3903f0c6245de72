#include "targets/cblas/call.h"

#include <stdlib.h>

typedef union {
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
    void *address;
    ffi_sarg word; /* libffi widens an integer result to this */
} value;

typedef struct {
    const cblas_function *function;
    int count;
    value values[CBLAS_MOST_ARGUMENTS];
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

bool cblas_prepare(cblas_function *function)
{
    ffi_type *const integer = function->build->wide ? &ffi_type_sint64 : &ffi_type_sint32;
    ffi_type *const real = is_single(function) ? &ffi_type_float : &ffi_type_double;
    ffi_type *const first_type[] = {[CBLAS_CHOICE] = &ffi_type_sint32,
                                    [CBLAS_SIZE] = integer,
                                    [CBLAS_SCALAR] =
                                        is_complex(function) ? &ffi_type_pointer : real,
                                    [CBLAS_REAL] = real,
                                    [CBLAS_MATRIX] = &ffi_type_pointer,
                                    [CBLAS_VECTOR] = &ffi_type_pointer,
                                    [CBLAS_ADDRESS] = &ffi_type_pointer};
    /* An index is an int or a size_t. As many bits as the library's integers have suit both. */
    ffi_type *const result_type[] = {[CBLAS_RETURNS_NOTHING] = &ffi_type_void,
                                     [CBLAS_RETURNS_REAL] = real,
                                     [CBLAS_RETURNS_DOUBLE] = &ffi_type_double,
                                     [CBLAS_RETURNS_INDEX] = integer};
    unsigned count = 0;
    for (const cblas_word *const *word = function->routine->words; *word; word++) {
        function->types[count++] = first_type[(*word)->kind];
        if ((*word)->kind == CBLAS_MATRIX || (*word)->kind == CBLAS_VECTOR)
            function->types[count++] = integer;
    }
    return ffi_prep_cif(&function->signature, FFI_DEFAULT_ABI, count,
                        result_type[function->routine->result], function->types) == FFI_OK;
}

int64_t cblas_lowest(const kerf_tensor *vector)
{
    return kerf_min(0, kerf_max(vector->shape[0] - 1, 0) * vector->strides[0]);
}

int64_t cblas_integer(const kerf_call *call, const cblas_word *word)
{
    switch (word->kind) {
    case CBLAS_CHOICE:
        return word->enumerators[kerf_int(call, word->name)].value;
    case CBLAS_MATRIX:
        return kerf_tensor_of(call, word->name)->strides[!kerf_is(call, "layout", "row_major")];
    case CBLAS_VECTOR:
        return kerf_tensor_of(call, word->name)->strides[0];
    default:
        return kerf_int(call, word->name);
    }
}

static void add_integer(argument_list *list, int64_t integer)
{
    if (list->function->types[list->count] == &ffi_type_sint64) {
        list->values[list->count++].i64 = integer;
    } else {
        list->values[list->count++].i32 = (int32_t)integer;
        list->too_wide |= llabs(integer) > INT32_MAX;
    }
}

static void add_real(argument_list *list, double real)
{
    list->values[list->count++] =
        is_single(list->function) ? (value){.f32 = (float)real} : (value){.f64 = real};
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
    list->values[list->count++].address =
        (char *)vector->data + cblas_lowest(vector) * (int64_t)format->size;
    add_integer(list, vector->strides[0]);
}

static void add_word(argument_list *list, const kerf_call *call, const cblas_word *word)
{
    if (word->kind == CBLAS_SCALAR && is_complex(list->function)) {
        void *pair = &list->pairs[list->pair_count++];
        store(list->function, pair, kerf_scalar(call, word->name), kerf_scalar(call, word->detail));
        list->values[list->count++].address = pair;
    } else if (word->kind == CBLAS_SCALAR || word->kind == CBLAS_REAL) {
        add_real(list, word->name ? kerf_scalar(call, word->name) : 0);
    } else if (word->kind == CBLAS_VECTOR) {
        add_vector(list, kerf_tensor_of(call, word->name));
    } else {
        if (word->kind == CBLAS_MATRIX || word->kind == CBLAS_ADDRESS)
            list->values[list->count++].address = kerf_data(call, word->name);
        if (word->kind != CBLAS_ADDRESS)
            add_integer(list, cblas_integer(call, word));
    }
}

static void store_result(const kerf_call *call, const cblas_function *function, value result)
{
    void *element = kerf_data(call, "result");
    if (function->routine->result == CBLAS_RETURNS_INDEX)
        *(int64_t *)element = function->build->wide ? result.i64 : result.word;
    else
        store(function, element,
              function->signature.rtype == &ffi_type_float ? result.f32 : result.f64, 0);
}

kerf_status cblas_run(const kerf_call *call)
{
    const cblas_function *function = kerf_context(call);
    argument_list list = {function};
    for (const cblas_word *const *word = function->routine->words; *word; word++)
        add_word(&list, call, *word);
    if (list.too_wide)
        return KERF_UNSUPPORTED;

    void *arguments[CBLAS_MOST_ARGUMENTS];
    for (int i = 0; i < list.count; i++)
        arguments[i] = &list.values[i];
    ffi_cif signature = function->signature;
    value result;
    cblas_size_pool(function->build, kerf_pool_threads(call));
    ffi_call(&signature, function->address, &result, arguments);
    if (function->routine->result != CBLAS_RETURNS_NOTHING)
        store_result(call, function, result);
    return KERF_OK;
}
