#include "harness/exec/own_ops.h"

#include "base/text.h"
#include "harness/case/op_signature.h"
#include "harness/case/where.h"
#include "reference/registry.h"

#include <ctype.h>
#include <string.h>

enum { MOST_CHOICES = 32 };

/* Names go into JSON, file names and C. */
static bool check_name(const char *name, kerf_error *error)
{
    const size_t length = name ? strspn(name, "abcdefghijklmnopqrstuvwxyz_0123456789") : 0;
    return (length > 0 && length < KERF_NAME_SIZE && !name[length] &&
            !isdigit((unsigned char)*name)) ||
           kerf_fail(error, "give it a name of under %d lower-case letters, digits and '_'",
                     KERF_NAME_SIZE);
}

static bool check_param(const kerf_op *op, int index, bool *has_rank, kerf_error *error)
{
    const kerf_param *param = &op->params[index];
    int choices = 0;
    while (param->choices && choices <= MOST_CHOICES && param->choices[choices])
        choices++;
    if (!check_name(param->name, error))
        return false;
    if (kerf_param_index(op, param->name) != index)
        return kerf_fail(error, "another parameter has this name");
    if ((unsigned)param->kind > KERF_SCALAR || param->axes < KERF_EACH_AXIS ||
        param->axes > KERF_MAX_RANK)
        return kerf_fail(error, "its kind or its axes is out of range");
    if (param->axes == KERF_EACH_AXIS && !*has_rank)
        return kerf_fail(error, "KERF_EACH_AXIS needs a KERF_RANK parameter before it");
    if (param->axes != 0 && (param->kind == KERF_SCALAR || param->kind == KERF_RANK))
        return kerf_fail(error, "a scalar or a rank is a single value; leave out its axes");
    if (param->kind == KERF_CHOICE && (choices == 0 || choices > MOST_CHOICES))
        return kerf_fail(error, "give it 1 to %d choices, and end them with NULL", MOST_CHOICES);
    *has_rank |= param->kind == KERF_RANK;
    return true;
}

static bool has_reference_for(const kerf_op *op, kerf_dtype dtype)
{
    const kerf_format *format = kerf_format_of(dtype);
    if (op->accepts || op->copy)
        return true;
    return !format->floating    ? op->integer != NULL
           : format->parts == 2 ? op->complex_pair != NULL
                                : op->real || op->slice;
}

static bool check_tensor(const kerf_op *op, int index, kerf_error *error)
{
    const kerf_operand *tensor = &op->tensors[index];
    if (!check_name(tensor->name, error))
        return false;
    if (kerf_tensor_index(op, tensor->name) != index)
        return kerf_fail(error, "another tensor has this name");
    if ((unsigned)tensor->role > KERF_IN_OUT || (unsigned)tensor->dtype >= KERF_DTYPE_END)
        return kerf_fail(error, "its role or its dtype is out of range");
    if (tensor->alignment > KERF_MAX_CONTRACT_BYTES || tensor->alignment & (tensor->alignment - 1))
        return kerf_fail(error, "its alignment must be a power of two, and at most %d",
                         KERF_MAX_CONTRACT_BYTES);
    const uint32_t dtypes = tensor->dtype    ? KERF_DTYPE_BIT(tensor->dtype)
                            : op->out_dtypes ? op->out_dtypes
                                             : op->dtypes;
    for (kerf_dtype dtype = KERF_F64; tensor->role != KERF_INPUT && dtype < KERF_DTYPE_END; dtype++)
        if (dtypes & KERF_DTYPE_BIT(dtype) && !has_reference_for(op, dtype))
            return kerf_fail(error, "it can be %s, and the op has no reference for that",
                             kerf_format_of(dtype)->name);
    return true;
}

/* On the plainest case. */
static bool check_shape_rule(const kerf_op *op, kerf_error *error)
{
    static kerf_case it;
    kerf_shape shapes[KERF_MAX_TENSORS];
    const kerf_dtype dtype = (kerf_dtype)__builtin_ctz(op->dtypes);
    kerf_case_init(&it, op, dtype,
                   op->out_dtypes ? (kerf_dtype)__builtin_ctz(op->out_dtypes) : dtype);
    for (int param = 0; op->params[param].name; param++) {
        for (int axis = 0;
             op->params[param].kind != KERF_SCALAR && axis < kerf_param_axes(&it, param); axis++) {
            const kerf_range range = kerf_param_range(&it, param, axis);
            int64_t *value = &it.params[param].at[axis];
            *value = (int64_t)fmaxl(range.min, fminl(*value, range.max));
        }
    }
    for (int tensor = 0; tensor < KERF_MAX_TENSORS; tensor++)
        shapes[tensor].rank = -1;
    const kerf_args args = kerf_case_args(&it);
    op->shape(&args, shapes);
    for (int tensor = 0; op->tensors[tensor].name; tensor++)
        if (shapes[tensor].rank < 0 || shapes[tensor].rank > KERF_MAX_RANK)
            return kerf_fail(error, "its shape rule must give '%s' a rank of 0 to %d",
                             op->tensors[tensor].name, KERF_MAX_RANK);
    return true;
}

/* Also completes one that has a signature. */
static bool check_op(kerf_op *op, kerf_error *error)
{
    bool has_rank = false;
    bool has_output = false;
    if (!check_name(op->name, error))
        return false;
    if (op->signature && (op->tensors || op->shape))
        return kerf_fail(error, "give it a signature, or tensors and a shape rule, but not both");
    if (op->signature && !kerf_op_apply_signature(op, error))
        return false;
    if (!op->params || !op->tensors || !op->shape)
        return kerf_fail(error, "it needs a signature, or params, tensors and a shape rule");
    if (!op->dtypes || (op->dtypes | op->out_dtypes) & ~KERF_ALL_DTYPES)
        return kerf_fail(error, "dtypes is a set, such as KERF_DTYPE_BIT(KERF_F32) or KERF_FLOATS");
    for (int i = 0; op->params[i].name; i++) {
        if (i == KERF_MAX_PARAMS)
            return kerf_fail(error, "end its params with {0}, after at most %d", KERF_MAX_PARAMS);
        if (!check_param(op, i, &has_rank, error))
            return kerf_fail_in(error, "parameter %.64s", op->params[i].name);
    }
    for (int i = 0; op->tensors[i].name; i++) {
        if (i == KERF_MAX_TENSORS)
            return kerf_fail(error, "end its tensors with {0}, after at most %d", KERF_MAX_TENSORS);
        if (!check_tensor(op, i, error))
            return kerf_fail_in(error, "tensor %.64s", op->tensors[i].name);
        has_output |= op->tensors[i].role != KERF_INPUT;
    }
    if (op->where && !kerf_where_read(op->where, op, &(kerf_where){0}, &(uint32_t){0}, error))
        return kerf_fail_in(error, "where");
    if (!has_output)
        return kerf_fail(error, "it has no output; %s",
                         op->signature ? "name one after '->'"
                                       : "give a tensor .role = KERF_OUTPUT");
    return check_shape_rule(op, error);
}

static bool complete_check(kerf_op *op, kerf_error *error)
{
    return kerf_op_apply_signature(op, error) &&
           (!op->where || kerf_where_read(op->where, op, &(kerf_where){0}, &(uint32_t){0}, error));
}

bool kerf_add_own_ops(const kerf_op *const *ops, kerf_error *error)
{
    for (; ops && *ops; ops++) {
        kerf_op *op = memcpy(kerf_new(1, sizeof *op), *ops, sizeof *op);
        const bool is_complete = op->is_check && !op->signature;
        const bool good =
            (is_complete || (op->is_check ? complete_check(op, error) : check_op(op, error))) &&
            (kerf_add_op(is_complete ? *ops : op) ||
             (kerf_op_named(op->name)
                  ? kerf_fail(error, "there is an op of this name already; choose another")
                  : kerf_fail(error, "a plugin may bring at most %d ops", KERF_MAX_OWN_OPS)));
        if (!good)
            return kerf_fail_in(error, "op %.64s", op->name ? op->name : "without a name");
    }
    return true;
}
