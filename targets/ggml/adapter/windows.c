/* Convolution and pooling. ggml pads both ends of an axis alike. */
#include "targets/ggml/adapter/graph.h"

static void add_per_axis(graph *g, terms *list, const char *name, int axes)
{
    for (int axis = axes - 1; axis >= 0; axis--)
        ADD(list, graph_int(g, kerf_ints(g->call, name)[axis]));
}

static void add_pads(graph *g, terms *list, int axes)
{
    for (int axis = 0; axis < axes; axis++)
        script_needs(g->s,
                     kerf_ints(g->call, "pad_begin")[axis] == kerf_ints(g->call, "pad_end")[axis]);
    add_per_axis(g, list, "pad_begin", axes);
}

static terms convolution(graph *g, term weight, kerf_tensor input, int axes)
{
    terms list = {{weight, graph_view(g, "input", input)}};
    add_per_axis(g, &list, "stride", axes);
    add_pads(g, &list, axes);
    add_per_axis(g, &list, "dilation", axes);
    return list;
}

void graph_conv_2d(graph *g)
{
    const terms list =
        convolution(g, graph_leaf(g, "weight"), *kerf_tensor_of(g->call, "input"), 2);
    graph_result(g, graph_node(g, g->function, list.at), "output");
}

void graph_conv_3d(graph *g)
{
    terms list = convolution(g, graph_view(g, "weight", graph_folded(g, "weight")),
                             graph_folded(g, "input"), 3);
    ADD(&list, graph_int(g, kerf_int(g->call, "group_inputs")),
        graph_int(g, kerf_int(g->call, "batch")), graph_int(g, kerf_int(g->call, "group_outputs")));
    graph_result(g, graph_node(g, g->function, list.at), "output");
}

/* It takes a weight for its shape alone. */
void graph_im2col(graph *g)
{
    const kerf_tensor *input = kerf_tensor_of(g->call, "input");
    const int64_t *kernel = kerf_ints(g->call, "kernel");
    const term weight = NODE(g, "ggml_new_tensor_3d", NAMED(GGML_TYPE_F32), number(kernel[1]),
                             number(kernel[0]), number(input->shape[1]));
    terms list = convolution(g, weight, *input, 2);
    ADD(&list, NAMED(true), NAMED(GGML_TYPE_F32));
    graph_result(g, graph_node(g, g->function, list.at), "output");
}

static terms transposed_convolution(graph *g)
{
    const term weight = graph_view(g, "weight", graph_folded(g, "weight"));
    return (terms){{weight, graph_leaf(g, "input"), graph_int(g, kerf_int(g->call, "stride"))}};
}

void graph_conv_transpose_1d(graph *g)
{
    terms list = transposed_convolution(g);
    ADD(&list, number(0), number(1));
    graph_result(g, graph_node(g, g->function, list.at), "output");
}

void graph_conv_transpose_2d(graph *g)
{
    script_needs(g->s, kerf_ints(g->call, "stride")[0] == kerf_ints(g->call, "stride")[1]);
    const terms list = transposed_convolution(g);
    graph_result(g, graph_node(g, g->function, list.at), "output");
}

/* The pads of the 2-D functions are floats. */
static void add_pooling(graph *g, terms *list, const char *result)
{
    const int axes = kerf_tensor_of(g->call, result)->rank - 2;
    add_per_axis(g, list, "kernel", axes);
    add_per_axis(g, list, "stride", axes);
    terms pads = {0};
    add_pads(g, &pads, axes);
    for (int i = 0; i < axes; i++)
        ADD(list, axes == 2 ? real((double)pads.at[i].word) : pads.at[i]);
    graph_result(g, graph_node(g, g->function, list->at), result);
}

void graph_max_pool(graph *g)
{
    add_pooling(g, &(terms){{graph_leaf(g, "input"), NAMED(GGML_OP_POOL_MAX)}}, "output");
}

void graph_average_pool(graph *g)
{
    add_pooling(g, &(terms){{graph_leaf(g, "input"), NAMED(GGML_OP_POOL_AVG)}}, "output");
}

/* An average needs only the shape of the forward pass's input. */
void graph_average_pool_back(graph *g)
{
    const term gradient = graph_leaf(g, "grad_output");
    add_pooling(g, &(terms){{gradient, graph_leaf(g, "grad_input"), NAMED(GGML_OP_POOL_AVG)}},
                "grad_input");
}
