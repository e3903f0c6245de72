#include "harness/protocol/op_link.h"

#include "base/files.h"
#include "base/wire.h"
#include "harness/case/op_signature.h"
#include "reference/registry.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>

enum { MOST_ITEMS = 1 << 12, MOST_BYTES = 1 << 26, PATIENCE_SECONDS = 60 };
typedef enum { RANGE, SHAPE, CONSTRAIN, QUESTION_END } question_type;

typedef struct {
    kerf_op op; /* first, so that a pointer to it leads here */
    int link, index;
    kerf_text description;
} stand_in;

/* A call of one of an op's functions. */
typedef struct {
    question_type type;
    int op, which, axis; /* `which` is a parameter or a tensor */
    kerf_dtype dtype, out_dtype;
    kerf_value params[KERF_MAX_PARAMS];
    kerf_tensor tensors[KERF_MAX_TENSORS];
    bool all_values;
} question;

static bool send_text(int link, const kerf_text *text)
{
    kerf_text frame = {0};
    kerf_wire_put(&(kerf_wire){.out = &frame}, text->size, 4);
    kerf_text_add(&frame, kerf_text_string(text), text->size);
    const bool sent = send(link, frame.data, frame.size, MSG_NOSIGNAL) == (ssize_t)frame.size;
    kerf_text_free(&frame);
    return sent;
}

/* The reader is broken if nothing came, and holds until the next call. */
static kerf_wire receive(int link)
{
    static uint8_t *bytes;
    uint8_t header[4];
    kerf_wire wire = kerf_wire_reader(header, kerf_read_all(link, header, 4) ? 4 : 0);
    const size_t size = (size_t)kerf_wire_get(&wire, 4);
    bytes = kerf_resize(bytes, size % MOST_BYTES + 1, 1);
    if (!wire.broken && size < MOST_BYTES && kerf_read_all(link, bytes, size))
        return kerf_wire_reader(bytes, size);
    shutdown(link, SHUT_RDWR);
    wire = kerf_wire_reader(bytes, 0);
    wire.broken = true;
    return wire;
}

/* --- Records, each for both directions. Writing changes nothing. -------------------------------
 */

static int wire_small(kerf_wire *wire, int64_t value)
{
    kerf_wire_int(wire, &value);
    return (int)value;
}

static const char *wire_string(kerf_wire *wire, const char *string)
{
    kerf_text text = {0};
    kerf_text_printf(&text, "%s", wire->out && string ? string : "");
    kerf_wire_text(wire, &text);
    if (!wire->out)
        return kerf_text_string(&text);
    kerf_text_free(&text);
    return string;
}

/* Carries the length of a list whose last entry starts with `marker` zero bytes, and gives a copy.
 */
static void *wire_list(kerf_wire *wire, const void *items, size_t size, size_t marker, int *count)
{
    static const char zeros[sizeof(double)];
    for (*count = 0; wire->out && items &&
                     memcmp((const char *)items + (size_t)*count * size, zeros, marker) != 0;)
        ++*count;
    *count = (int)kerf_wire_bounded(wire, *count, MOST_ITEMS);
    void *copy = kerf_new((size_t)*count + 1, size);
    return wire->out && items ? memcpy(copy, items, (size_t)*count * size) : copy;
}

static kerf_range ask_range(const kerf_args *args, int axis);

static void wire_param(kerf_wire *wire, kerf_param *param)
{
    int count;
    param->name = wire_string(wire, param->name);
    param->kind = (kerf_param_kind)kerf_wire_bounded(wire, param->kind, KERF_SCALAR + 1);
    param->axes = wire_small(wire, param->axes);
    kerf_wire_real(wire, &param->plain);
    kerf_wire_bool(wire, &param->optional);
    kerf_wire_int(wire, &param->min);
    param->range = wire_small(wire, param->range != NULL) ? ask_range : NULL;
    const char **choices =
        wire_list(wire, param->choices, sizeof *choices, sizeof *choices, &count);
    for (int i = 0; i < count; i++)
        choices[i] = wire_string(wire, choices[i]);
    param->choices = count > 0 ? choices : NULL;
    if (count == 0)
        free(choices);
}

static int64_t ask_shape(const kerf_args *args, kerf_shape *shapes);
static void ask_constraint(const kerf_args *args, int tensor, uint64_t *bits);

/* Whether an op has a checker decides which of its cases are valid. */
static bool accepts_nothing(const kerf_reference *reference, const uint64_t *const *results,
                            const int64_t *index)
{
    (void)reference, (void)results, (void)index;
    return false;
}

static void wire_op(kerf_wire *wire, kerf_op *op)
{
    int count;
    op->name = wire_string(wire, op->name);
    op->formula = wire_string(wire, op->formula);
    op->authority = wire_string(wire, op->authority ? op->authority : "none");
    op->dtypes = (uint32_t)wire_small(wire, op->dtypes);
    op->out_dtypes = (uint32_t)wire_small(wire, op->out_dtypes);
    kerf_wire_bool(wire, &op->elementwise);
    kerf_wire_bool(wire, &op->is_check);
    op->shape = ask_shape;
    op->signature =
        wire_small(wire, op->signature != NULL) ? wire_string(wire, op->signature) : NULL;
    op->where = wire_small(wire, op->where != NULL) ? wire_string(wire, op->where) : NULL;
    op->constrain = wire_small(wire, op->constrain != NULL) ? ask_constraint : NULL;
    op->accepts = wire_small(wire, op->accepts != NULL) ? accepts_nothing : NULL;
    kerf_param *params = wire_list(wire, op->params, sizeof *params, sizeof(char *), &count);
    for (int i = 0; i < count; i++)
        wire_param(wire, &params[i]);
    op->params = params;
    kerf_operand *tensors = wire_list(wire, op->tensors, sizeof *tensors, sizeof(char *), &count);
    for (kerf_operand *tensor = tensors; tensor < tensors + count; tensor++) {
        tensor->name = wire_string(wire, tensor->name);
        tensor->role = (kerf_role)kerf_wire_bounded(wire, tensor->role, KERF_IN_OUT + 1);
        tensor->dtype = (kerf_dtype)kerf_wire_bounded(wire, tensor->dtype, KERF_DTYPE_END);
        tensor->alignment = (uint32_t)wire_small(wire, tensor->alignment);
    }
    op->tensors = tensors;
    double *landmarks = wire_list(wire, op->landmarks, sizeof(double), sizeof(double), &count);
    for (int i = 0; i < count; i++)
        kerf_wire_real(wire, &landmarks[i]);
    op->landmarks = landmarks;
}

static void wire_axes(kerf_wire *wire, int64_t *values)
{
    for (int axis = 0; axis < KERF_MAX_RANK; axis++)
        kerf_wire_int(wire, &values[axis]);
}

static void wire_question(kerf_wire *wire, question *asked)
{
    asked->type = (question_type)kerf_wire_bounded(wire, asked->type, QUESTION_END);
    asked->op = wire_small(wire, asked->op);
    asked->which = wire_small(wire, asked->which);
    asked->axis = wire_small(wire, asked->axis);
    kerf_wire_bool(wire, &asked->all_values);
    asked->dtype = (kerf_dtype)wire_small(wire, asked->dtype);
    asked->out_dtype = (kerf_dtype)wire_small(wire, asked->out_dtype);
    for (int i = 0; i < KERF_MAX_PARAMS; i++)
        wire_axes(wire, asked->params[i].at);
    for (int i = 0; asked->type == CONSTRAIN && i < KERF_MAX_TENSORS; i++) {
        kerf_tensor *tensor = &asked->tensors[i];
        tensor->dtype = (kerf_dtype)wire_small(wire, tensor->dtype);
        tensor->rank = wire_small(wire, tensor->rank);
        wire_axes(wire, tensor->shape);
        wire_axes(wire, tensor->strides);
    }
}

/* As two doubles, which hold any 64-bit integer between them. */
static void wire_limit(kerf_wire *wire, long double *limit)
{
    double high = (double)*limit;
    double low = isfinite(high) ? (double)(*limit - high) : 0;
    kerf_wire_real(wire, &high);
    kerf_wire_real(wire, &low);
    *limit = (long double)high + low;
}

static void wire_shapes(kerf_wire *wire, int64_t *terms, kerf_shape *shapes, int count)
{
    kerf_wire_int(wire, terms);
    for (kerf_shape *shape = shapes; shape < shapes + count; shape++) {
        shape->rank = (int)kerf_wire_bounded(wire, shape->rank, KERF_MAX_RANK + 1);
        wire_axes(wire, shape->size);
        kerf_wire_bool(wire, &shape->column_major);
    }
}

static int64_t count_scalars(const kerf_tensor *tensor)
{
    return kerf_elements(tensor) * kerf_format_of(tensor->dtype)->parts;
}

static void wire_scalars(kerf_wire *wire, const kerf_tensor *tensor, uint64_t *bits)
{
    for (int64_t i = 0; i < count_scalars(tensor) && !wire->broken; i++)
        kerf_wire_int(wire, (int64_t *)&bits[i]);
}

/* --- The side that has the plugin --------------------------------------------------------------
 */

static void answer(const kerf_op *op, const question *asked, kerf_wire *in, kerf_wire *out)
{
    const kerf_args args = {
        op,           asked->dtype,     asked->out_dtype, asked->params, asked->tensors,
        asked->which, asked->all_values};
    if (asked->type == RANGE) {
        kerf_range range = op->params[asked->which].range(&args, asked->axis);
        wire_limit(out, &range.min);
        wire_limit(out, &range.max);
    } else if (asked->type == SHAPE) {
        kerf_shape shapes[KERF_MAX_TENSORS] = {0};
        int64_t terms = op->shape(&args, shapes);
        wire_shapes(out, &terms, shapes, kerf_tensor_count(op));
    } else {
        const kerf_tensor *tensor = &asked->tensors[asked->which];
        uint64_t *bits = kerf_new((size_t)count_scalars(tensor) + 1, sizeof *bits);
        wire_scalars(in, tensor, bits);
        op->constrain(&args, asked->which, bits);
        wire_scalars(out, tensor, bits);
        free(bits);
    }
}

void kerf_describe_own_ops(kerf_text *descriptions)
{
    kerf_text one = {0};
    for (const kerf_op *const *op = kerf_own_ops(); *op; op++) {
        kerf_op copy = **op;
        kerf_text_clear(&one);
        wire_op(&(kerf_wire){.out = &one}, &copy);
        kerf_wire_text(&(kerf_wire){.out = descriptions}, &one);
    }
    kerf_text_free(&one);
}

void kerf_serve_ops(int link)
{
    const kerf_op *const *ops = kerf_own_ops();
    kerf_text text = {0};
    int count = 0;
    while (ops[count])
        count++;
    for (bool open = true; open;) {
        question asked = {0};
        kerf_wire in = receive(link);
        wire_question(&in, &asked);
        kerf_text_clear(&text);
        if (!in.broken && asked.op >= 0 && asked.op < count)
            answer(ops[asked.op], &asked, &in, &(kerf_wire){.out = &text});
        open = !in.broken && send_text(link, &text);
    }
    kerf_text_free(&text);
}

/* --- The side that has not ---------------------------------------------------------------------
 */

static kerf_wire ask(int link, question *asked, uint64_t *bits)
{
    kerf_text text = {0};
    kerf_wire out = {.out = &text};
    wire_question(&out, asked);
    if (bits)
        wire_scalars(&out, &asked->tensors[asked->which], bits);
    send_text(link, &text);
    kerf_text_free(&text);
    return receive(link);
}

static kerf_wire ask_about(const kerf_args *args, question *asked, uint64_t *bits)
{
    const stand_in *self = (const stand_in *)args->op;
    asked->op = self->index;
    asked->dtype = args->dtype;
    asked->out_dtype = args->out_dtype;
    asked->all_values = args->all_values;
    memcpy(asked->params, args->params, (size_t)kerf_param_count(args->op) * sizeof(kerf_value));
    return ask(self->link, asked, bits);
}

static kerf_range ask_range(const kerf_args *args, int axis)
{
    kerf_wire in = ask_about(args, &(question){RANGE, .which = args->param, .axis = axis}, NULL);
    kerf_range range = {0, 0};
    wire_limit(&in, &range.min);
    wire_limit(&in, &range.max);
    return in.broken ? (kerf_range){1, 0} : range;
}

static int64_t ask_shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_wire in = ask_about(args, &(question){SHAPE}, NULL);
    const int count = kerf_tensor_count(args->op);
    int64_t terms = 0;
    memset(shapes, 0, (size_t)count * sizeof *shapes);
    wire_shapes(&in, &terms, shapes, count);
    if (in.broken)
        shapes[0] = (kerf_shape){1, {-1}};
    return terms;
}

static void ask_constraint(const kerf_args *args, int tensor, uint64_t *bits)
{
    question asked = {CONSTRAIN, .which = tensor};
    memcpy(asked.tensors, args->tensors, (size_t)kerf_tensor_count(args->op) * sizeof(kerf_tensor));
    kerf_wire in = ask_about(args, &asked, bits);
    wire_scalars(&in, &args->tensors[tensor], bits);
}

static bool has_rules(const kerf_op *op)
{
    bool any = op->shape == ask_shape || op->constrain == ask_constraint;
    for (const kerf_param *param = op->params; param->name; param++)
        any |= param->range == ask_range;
    return any;
}

static bool is_borrowed(const kerf_text *description)
{
    for (const kerf_op *const *op = kerf_own_ops(); *op; op++) {
        const kerf_text *other = &((const stand_in *)*op)->description;
        if (other->size == description->size &&
            memcmp(other->data, description->data, other->size) == 0)
            return true;
    }
    return false;
}

bool kerf_borrow_ops(const kerf_text *descriptions, int link, bool *needs_worker, kerf_error *error)
{
    kerf_wire all = kerf_wire_reader(descriptions->data, descriptions->size);
    setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_SECONDS},
               sizeof(struct timeval));
    for (int index = 0; all.at < all.end && !all.broken; index++) {
        kerf_text description = {0};
        kerf_wire_text(&all, &description);
        if (is_borrowed(&description)) {
            kerf_text_free(&description);
            continue;
        }
        stand_in *self = kerf_new(1, sizeof *self);
        *self = (stand_in){.link = link, .index = index, .description = description};
        kerf_wire in = kerf_wire_reader(description.data, description.size);
        wire_op(&in, &self->op);
        if (self->op.signature && !kerf_op_apply_signature(&self->op, error))
            return false;
        if (!kerf_add_op(&self->op))
            return kerf_fail(error,
                             "another target has an op '%s' of its own, and the two differ; "
                             "rename one, or run them apart",
                             self->op.name);
        *needs_worker |= has_rules(&self->op);
    }
    return true;
}
