from pytorch import clamped, torch_computes


@torch_computes("bmm", "f64 f32 c64 c128")
def bmm(torch, case):
    a, b = case["a"], case["b"]
    return torch.bmm(a.mT if case.trans_a else a, b.mT if case.trans_b else b)


# oneDNN's bf16 matrix product flushes subnormals.
@torch_computes("linear", "f64 f32")
@torch_computes("linear", "bf16", contract="accumulator = bf16\nflush_to_zero = true")
def linear(torch, case):
    weight = case["weight"].T if case.trans_weight else case["weight"]
    bias = case["bias"] if case.has_bias else None
    return clamped(torch, case, torch.nn.functional.linear(case["input"], weight, bias))


def check_added(op):
    @torch_computes(op, "f64 f32 c64")
    def added(torch, case):
        alpha, beta = (
            complex(case.rounded(name), case.rounded(f"{name}_imag")) for name in ("alpha", "beta")
        )
        # With alpha = 0 PyTorch may read a and b. With beta = 0, version 1.13 reads c.
        if alpha == 0:
            return None
        c = case["c"] if beta != 0 else case["c"].zero_()
        if not c.is_complex():
            alpha, beta = alpha.real, beta.real
        return getattr(c, f"{op}_")(case["a"], case["b"], alpha=alpha, beta=beta)


check_added("baddbmm")
check_added("addbmm")


# PyTorch 1.13 has no products in mixed precision, so these convert their operands first.
MIXED = "f32>f64 f16>f32 bf16>f32 f8e4m3fn>f32 f8e5m2>f32"


@torch_computes("matmul", f"{MIXED} i8>i32 u8>i32")
def matmul(torch, case):
    wide = case["output"].dtype
    return case["a"].to(wide) @ case["b"].to(wide)


@torch_computes("dot", f"{MIXED} i8>i32 u8>i32")
def dot(torch, case):
    wide = case["result"].dtype
    return case["x"].to(wide) @ case["y"].to(wide)


@torch_computes("gemm", MIXED, limits="k=1..")
def gemm(torch, case):
    # These scalars are the same number in every dtype.
    if case.alpha == 0 or not {case.alpha, case.beta} <= {0, 0.5, 1, -1, 2, -2, 3, 6}:
        return None
    a, b, c = (case[name].to(case["c"].dtype) for name in "abc")
    a, b = a if case.trans_a == "none" else a.T, b if case.trans_b == "none" else b.T
    return c.addmm(a, b, beta=case.beta, alpha=case.alpha)


@torch_computes("scaled_mm", "f8e4m3fn>f32 f8e5m2>f32 f8e4m3fn>bf16 f8e4m3fn>f16")
def scaled_mm(torch, case):
    product = (case["a"] * case["scale_a"]) @ (case["b"] * case["scale_b"])
    return (product + case["bias"] if case.has_bias else product).to(case["output"].dtype)


@torch_computes("int8_weight_linear", "f64 f32 f16 bf16")
def int8_weight_linear(torch, case):
    wide = torch.promote_types(case["input"].dtype, torch.float32)
    x, weight, scales = (case[name].to(wide) for name in ("input", "weight", "scales"))
    return (torch.nn.functional.linear(x, weight) * scales).to(case["output"].dtype)
