/* The calls for one real type. The includer defines REAL and TYPED. A kernel's context is the
 * library's function. */

static kerf_status TYPED(gemm)(const kerf_call *call)
{
    void (*gemm)(int, int, int, int, int, int, REAL, const REAL *, int, const REAL *, int, REAL,
                 REAL *, int) = kerf_context(call);
    const operand a = matrix(call, "a");
    const operand b = matrix(call, "b");
    const operand c = matrix(call, "c");
    gemm(layout_of(call), transpose_of(call, "trans_a"), transpose_of(call, "trans_b"),
         size_of(call, "m"), size_of(call, "n"), size_of(call, "k"),
         (REAL)kerf_scalar(call, "alpha"), a.data, a.step, b.data, b.step,
         (REAL)kerf_scalar(call, "beta"), c.data, c.step);
    return KERF_OK;
}

static kerf_status TYPED(gemv)(const kerf_call *call)
{
    void (*gemv)(int, int, int, int, REAL, const REAL *, int, const REAL *, int, REAL, REAL *,
                 int) = kerf_context(call);
    const operand a = matrix(call, "a");
    const operand x = vector(call, "x");
    const operand y = vector(call, "y");
    gemv(layout_of(call), transpose_of(call, "trans"), size_of(call, "m"), size_of(call, "n"),
         (REAL)kerf_scalar(call, "alpha"), a.data, a.step, x.data, x.step,
         (REAL)kerf_scalar(call, "beta"), y.data, y.step);
    return KERF_OK;
}

static kerf_status TYPED(dot)(const kerf_call *call)
{
    REAL (*dot)(int, const REAL *, int, const REAL *, int) = kerf_context(call);
    const operand x = vector(call, "x");
    const operand y = vector(call, "y");
    *(REAL *)kerf_data(call, "result") = dot(size_of(call, "n"), x.data, x.step, y.data, y.step);
    return KERF_OK;
}

static kerf_status TYPED(axpy)(const kerf_call *call)
{
    void (*axpy)(int, REAL, const REAL *, int, REAL *, int) = kerf_context(call);
    const operand x = vector(call, "x");
    const operand y = vector(call, "y");
    axpy(size_of(call, "n"), (REAL)kerf_scalar(call, "alpha"), x.data, x.step, y.data, y.step);
    return KERF_OK;
}

static kerf_status TYPED(scal)(const kerf_call *call)
{
    void (*scal)(int, REAL, REAL *, int) = kerf_context(call);
    const operand x = vector(call, "x");
    scal(size_of(call, "n"), (REAL)kerf_scalar(call, "alpha"), x.data, x.step);
    return KERF_OK;
}

static kerf_status TYPED(nrm2)(const kerf_call *call)
{
    REAL (*nrm2)(int, const REAL *, int) = kerf_context(call);
    const operand x = vector(call, "x");
    *(REAL *)kerf_data(call, "result") = nrm2(size_of(call, "n"), x.data, x.step);
    return KERF_OK;
}

/* Libraries return an int or a size_t. The low 32 bits are right for both. */
static kerf_status TYPED(iamax)(const kerf_call *call)
{
    int (*iamax)(int, const REAL *, int) = kerf_context(call);
    const operand x = vector(call, "x");
    *(int64_t *)kerf_data(call, "result") = iamax(size_of(call, "n"), x.data, x.step);
    return KERF_OK;
}
