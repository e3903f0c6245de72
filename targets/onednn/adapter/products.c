/* Matrix products: the inner product and matmul primitives, and the GEMM functions. */
#include "targets/onednn/adapter/program.h"

/* The tensor, with its last two axes exchanged if `transposed`. */
static kerf_tensor matrices(const dnn_builder *b, const char *tensor, bool transposed)
{
    const kerf_tensor view = *kerf_tensor_of(b->call, tensor);
    return transposed ? view_swapped(view, view.rank - 2, view.rank - 1) : view;
}

static kerf_tensor bias_row(const dnn_builder *b)
{
    return view_with_axis(*kerf_tensor_of(b->call, "bias"), 1);
}

void dnn_inner_product(dnn_builder *b)
{
    terms list = {{NAMED(dnnl_forward_inference), dnn_tensor(b, NAMED(DNNL_ARG_SRC), "input")}};
    ADD(&list, dnn_viewed(b, NAMED(DNNL_ARG_WEIGHTS), "weight",
                          matrices(b, "weight", kerf_int(b->call, "trans_weight"))));
    ADD(&list,
        kerf_int(b->call, "has_bias") ? dnn_tensor(b, NAMED(DNNL_ARG_BIAS), "bias") : NOTHING);
    ADD(&list, dnn_tensor(b, NAMED(DNNL_ARG_DST), "output"));
    dnn_append_limits(b);
    dnn_add(b, DESCRIBE(b, dnnl_inner_product_desc_t, "inner_product_forward",
                        "inner_product_forward", list.at, ABSENT));
}

typedef struct {
    const char *name;
    bool transposed;
} factor;

static void add_matmul(dnn_builder *b, factor left, factor right, term bias, const char *output)
{
    terms list = {0};
    ADD(&list,
        dnn_viewed(b, NAMED(DNNL_ARG_SRC), left.name, matrices(b, left.name, left.transposed)));
    ADD(&list, dnn_viewed(b, NAMED(DNNL_ARG_WEIGHTS), right.name,
                          matrices(b, right.name, right.transposed)));
    ADD(&list, bias, dnn_tensor(b, NAMED(DNNL_ARG_DST), output));
    dnn_add(b, DESCRIBE(b, dnnl_matmul_desc_t, "matmul", "matmul", list.at, ABSENT));
}

/* The bias is a binary post-op. */
void dnn_matmul_linear(dnn_builder *b)
{
    if (kerf_int(b->call, "has_bias"))
        dnn_append_binary(b, NAMED(dnnl_binary_add), "bias", bias_row(b));
    dnn_append_limits(b);
    add_matmul(b, (factor){"input"}, (factor){"weight", !kerf_int(b->call, "trans_weight")},
               NOTHING, "output");
}

static void add_product(dnn_builder *b, const char *output)
{
    add_matmul(b, (factor){"a", kerf_int(b->call, "trans_a")},
               (factor){"b", kerf_int(b->call, "trans_b")}, NOTHING, output);
}

void dnn_matmul_batched(dnn_builder *b)
{
    add_product(b, "output");
}

void dnn_matmul(dnn_builder *b)
{
    add_matmul(b, (factor){"a"}, (factor){"b"}, NOTHING, "output");
}

/* alpha and beta are post-ops, which know no rule for alpha = 0. */
void dnn_matmul_gemm(dnn_builder *b)
{
    const double alpha = kerf_scalar(b->call, "alpha");
    const double beta = kerf_scalar(b->call, "beta");
    script_needs(b->s, alpha != 0);
    if (alpha != 1)
        dnn_append_eltwise(b, NAMED(dnnl_eltwise_linear), alpha, 0);
    if (beta != 0)
        dnn_append_sum(b, beta);
    add_product(b, "c");
}

void dnn_limit_terms(script *s)
{
    enum { EXACT_IN_F32 = 1 << 24, LARGEST_PRODUCT = 255 * 255 };
    const int64_t weights = kerf_elements(kerf_tensor_of(script_call(s), "weight"));
    const int64_t channels = kerf_tensor_of(script_call(s), "output")->shape[1];
    script_needs(s, weights <= channels * (EXACT_IN_F32 / LARGEST_PRODUCT));
}

void dnn_matmul_int8(dnn_builder *b)
{
    const term bias = kerf_int(b->call, "has_bias")
                          ? dnn_viewed(b, NAMED(DNNL_ARG_BIAS), "bias", bias_row(b))
                          : NOTHING;
    dnn_quantize(b, 2, 2);
    add_matmul(b, (factor){"input"}, (factor){"weight"}, bias, "output");
}

static void add_matrix(script *s, terms *list, const char *name)
{
    ADD(list, script_tensor(s, name), number(kerf_tensor_of(script_call(s), name)->strides[0]));
}

static void add_sizes(const kerf_call *call, terms *list)
{
    ADD(list, number(kerf_int(call, "m")), number(kerf_int(call, "n")),
        number(kerf_int(call, "k")));
}

void dnn_sgemm(script *s)
{
    const kerf_call *call = script_call(s);
    /* Its formula has no rule for zeros, and with both it may multiply whatever c holds by 0. */
    script_needs(s, kerf_scalar(call, "alpha") != 0 || kerf_scalar(call, "beta") != 0);
    terms list = {{kerf_int(call, "trans_a") ? NAMED('T') : NAMED('N'),
                   kerf_int(call, "trans_b") ? NAMED('T') : NAMED('N')}};
    add_sizes(call, &list);
    ADD(&list, real(kerf_scalar(call, "alpha")));
    add_matrix(s, &list, "a");
    add_matrix(s, &list, "b");
    ADD(&list, real(kerf_scalar(call, "beta")));
    add_matrix(s, &list, "c");
    script_check(s, "dnnl_sgemm", list.at);
}

void dnn_gemm_int8(script *s)
{
    const kerf_call *call = script_call(s);
    dnn_limit_terms(s);
    terms list = {{NAMED('N'), NAMED('N'), NAMED('F')}};
    add_sizes(call, &list);
    ADD(&list, real(1));
    add_matrix(s, &list, "input");
    ADD(&list, number(*(const int32_t *)kerf_data(call, "zero_points")));
    add_matrix(s, &list, "weight");
    ADD(&list, number(*(const int32_t *)kerf_data(call, "weight_zero_point")), real(0));
    add_matrix(s, &list, "output");
    ADD(&list, script_array(s, "int32_t[]", 1, TERMS(number(0))));
    const bool is_signed = kerf_tensor_of(call, "input")->dtype == KERF_I8;
    script_check(s, is_signed ? "dnnl_gemm_s8s8s32" : "dnnl_gemm_u8s8s32", list.at);
}
