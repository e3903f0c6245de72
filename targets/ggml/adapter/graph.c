/* Building a graph on kerf's buffers, and computing it. */
#include "targets/ggml/adapter/graph.h"

#include <limits.h>

#define SET(s, tensor, member, value) ASSIGN(s, struct ggml_tensor, tensor, member, value)

/* For the descriptions of the tensors and the graph. */
enum { CONTEXT_BYTES = 16384, GRAPH_NODES = 16 };

static term type_of(kerf_dtype dtype)
{
    static const term types[KERF_DTYPE_END] = {
        [KERF_F32] = NAMED_ENTRY(GGML_TYPE_F32),   [KERF_F16] = NAMED_ENTRY(GGML_TYPE_F16),
        [KERF_BF16] = NAMED_ENTRY(GGML_TYPE_BF16), [KERF_I32] = NAMED_ENTRY(GGML_TYPE_I32),
        [KERF_I16] = NAMED_ENTRY(GGML_TYPE_I16),   [KERF_I64] = NAMED_ENTRY(GGML_TYPE_I64),
    };
    return types[dtype];
}

term graph_view(graph *g, const char *tensor, kerf_tensor view)
{
    script *s = g->s;
    script_needs(s, kerf_elements(&view) > 0);
    while (view.rank < GGML_MAX_DIMS)
        view = view_with_axis(view, 1);
    const int64_t width = (int64_t)kerf_format_of(view.dtype)->size;
    const term leaf = NODE(g, "ggml_new_tensor_4d", type_of(view.dtype), number(view.shape[3]),
                           number(view.shape[2]), number(view.shape[1]), number(view.shape[0]));
    SET(s, leaf, data, script_tensor(s, tensor));
    SET(s, leaf, nb[0], number(view.strides[3] * width));
    SET(s, leaf, nb[1], number(view.strides[2] * width));
    SET(s, leaf, nb[2], number(view.strides[1] * width));
    SET(s, leaf, nb[3], number(view.strides[0] * width));
    return leaf;
}

term graph_leaf(graph *g, const char *tensor)
{
    return graph_view(g, tensor, *kerf_tensor_of(g->call, tensor));
}

kerf_tensor graph_folded(const graph *g, const char *tensor)
{
    const kerf_tensor *given = kerf_tensor_of(g->call, tensor);
    kerf_tensor view = view_without_axis(*given);
    view.shape[0] *= given->shape[0];
    return view;
}

term graph_blocks(graph *g, const char *tensor, term type)
{
    kerf_tensor view = *kerf_tensor_of(g->call, tensor);
    while (view.rank < 3)
        view = view_with_axis(view, 1);
    const enum ggml_type known = (enum ggml_type)type.word;
    const int64_t blocks = view.shape[2] / (int64_t)SCRIPT_FUNCTION(ggml_type_size)(known);
    const term leaf =
        NODE(g, "ggml_new_tensor_3d", type, number(blocks * SCRIPT_FUNCTION(ggml_blck_size)(known)),
             number(view.shape[1]), number(view.shape[0]));
    SET(g->s, leaf, data, script_tensor(g->s, tensor));
    return leaf;
}

term graph_indices(graph *g, const char *tensor)
{
    kerf_tensor view = *kerf_tensor_of(g->call, tensor);
    view.dtype = KERF_I32;
    for (int axis = 0; axis < view.rank; axis++)
        view.strides[axis] *= 2;
    return graph_view(g, tensor, view);
}

term graph_int(graph *g, int64_t value)
{
    script_needs(g->s, value >= INT_MIN && value <= INT_MAX);
    return number(value);
}

term graph_scalar(const graph *g, const char *name)
{
    return real(kerf_scalar(g->call, name));
}

term graph_node(graph *g, const char *function, const term *arguments)
{
    terms list = {{g->context}};
    terms_add(&list, arguments);
    return script_get(g->s, "struct ggml_tensor *", function, list.at);
}

term graph_temporary(graph *g, term node)
{
    SET(g->s, node, data, script_buffer(g->s, GET(g->s, size_t, "ggml_nbytes", node)));
    return node;
}

void graph_result(graph *g, term node, const char *tensor)
{
    SET(g->s, node, data, script_tensor(g->s, tensor));
    DO(g->s, "ggml_build_forward_expand", g->nodes, node);
}

void graph_copy(graph *g, term node, term leaf)
{
    DO(g->s, "ggml_build_forward_expand", g->nodes, NODE(g, "ggml_cpy", node, leaf));
}

/* These two pass a struct by value, which a script cannot. */
static term new_context(script *s)
{
    term context = {TERM_WORD, {.word = 0}, "context"};
    script_write(s,
                 "struct ggml_context *context =\n"
                 "    ggml_init((struct ggml_init_params){.mem_size = %d, .no_alloc = true});",
                 CONTEXT_BYTES);
    if (script_live(s))
        context.pointer = SCRIPT_FUNCTION(ggml_init)(
            (struct ggml_init_params){.mem_size = CONTEXT_BYTES, .no_alloc = true});
    return script_owned(s, "ggml_free", context);
}

static void compute(const graph *g)
{
    script *s = g->s;
    const int threads = kerf_pool_threads(g->call);
    struct ggml_cplan plan = {0};
    script_write(s, "struct ggml_cplan plan = ggml_graph_plan(%s, %d, NULL);", g->nodes.text,
                 threads);
    if (script_live(s))
        plan = SCRIPT_FUNCTION(ggml_graph_plan)(g->nodes.pointer, threads, NULL);
    const term address = {TERM_WORD, {.pointer = &plan}, "(&plan)"};
    const term size = {TERM_WORD, {.word = (int64_t)plan.work_size}, "plan.work_size"};
    ASSIGN(s, struct ggml_cplan, address, work_data, script_buffer(s, size));
    CHECK(s, "ggml_graph_compute", g->nodes, address);
}

void graph_run(script *s, const void *state)
{
    (void)state;
    const graph_about *about = kerf_context(script_call(s));
    graph g = {s, script_call(s), about->function, new_context(s)};
    g.nodes = GET(s, struct ggml_cgraph *, "ggml_new_graph_custom", g.context, number(GRAPH_NODES),
                  NAMED(false));
    about->build(&g);
    compute(&g);
}
