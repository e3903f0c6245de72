"""The BLAS ops that PyTorch has a function for, and its other matrix products."""

from typing import Any

from kerf.pytorch.definition import Case, clamped, defines, require
from kerf.pytorch.expression import F, torch, writing

SCALED = "alpha beta alpha_imag beta_imag"
STRIDES = "contiguous|stride"  # the private functions take only some layouts


def scalar(case: Case, name: str) -> complex:
    imaginary = case.params[f"{name}_imag"]
    return complex(case.params[name], imaginary) if imaginary else float(case.params[name])


def alpha(case: Case) -> complex:
    """Unlike BLAS, PyTorch does not promise that alpha = 0 keeps a NaN from the result."""
    require(scalar(case, "alpha") != 0)
    return scalar(case, "alpha")


def transposed(matrix: Any, how: str | bool) -> Any:
    return matrix if how in ("none", False) else matrix.mH if how == "conjugate" else matrix.mT


@defines("gemm", f"layout trans_a trans_b {SCALED}")
def gemm(case: Case) -> Any:
    a, b = transposed(case["a"], case.trans_a), transposed(case["b"], case.trans_b)
    return case["c"].addmm_(a, b, beta=scalar(case, "beta"), alpha=alpha(case))


# With an empty matrix BLAS leaves y alone, and PyTorch scales it.
@defines("gemv", f"layout trans m=1.. n=1.. {SCALED}")
def gemv(case: Case) -> Any:
    a = transposed(case["a"], case.trans)
    return case["y"].addmv_(a, case["x"], beta=scalar(case, "beta"), alpha=alpha(case))


@defines("ger", "layout alpha alpha_imag conjugate")
def ger(case: Case) -> Any:
    y = case["y"].conj() if case.conjugate else case["y"]
    return case["a"].addr_(case["x"], y, alpha=alpha(case))


@defines("axpy", "alpha_imag")
def axpy(case: Case) -> Any:
    return case["y"].add_(case["x"], alpha=alpha(case))


@defines("scal", "alpha_imag")
def scal(case: Case) -> Any:
    return case["x"].mul_(scalar(case, "alpha"))


@defines("copy")
def copy(case: Case) -> Any:
    return case["y"].copy_(case["x"])


@defines("dot", "conjugate", validates="x y")
def dot(case: Case) -> Any:
    return (torch.vdot if case.conjugate else torch.dot)(case["x"], case["y"])


@defines("nrm2 asum")
def norm(case: Case) -> Any:
    x = case["x"]
    if case.op == "asum" and case.kind("x") == "c":
        x = torch.view_as_real(x)
    return torch.linalg.vector_norm(x, 1 if case.op == "asum" else 2).to(case.dtype("result"))


@defines("iamax", "n=1..", dtypes="f64 f32 f16 bf16")
def iamax(case: Case) -> Any:
    return case["x"].abs().argmax()


@defines("trsv", "layout uplo trans unit_diagonal bounded_growth")
@defines("trsm", "layout uplo trans unit_diagonal side bounded_growth")
def solve(case: Case) -> Any:
    b = case["b"] if case.op == "trsm" else case["x"][:, None]
    x = torch.linalg.solve_triangular(
        transposed(case["a"], case.trans),
        b,
        upper=(case.uplo == "upper") == (case.trans == "none"),
        left=case.params.get("side") != "right",
        unitriangular=case.unit_diagonal,
    )
    return x if case.op == "trsm" else x[:, 0]


@defines("bmm", "trans_a trans_b")
def bmm(case: Case) -> Any:
    a, b = transposed(case["a"], case.trans_a), transposed(case["b"], case.trans_b)
    return writing(torch.bmm(a, b))


@defines("baddbmm addbmm", SCALED)
def add_batched_product(case: Case) -> Any:
    add = getattr(case["c"], f"{case.op}_")
    return add(case["a"], case["b"], beta=scalar(case, "beta"), alpha=alpha(case))


@defines("matmul", "broadcast a_dropped b_dropped vector")
def matmul(case: Case) -> Any:
    return torch.matmul(case["a"], case["b"])


@defines("int_mm", "rank=0", dtypes="i8>i32", op="matmul", declines=STRIDES)
def int_mm(case: Case) -> Any:
    return writing(torch._int_mm(case["a"], case["b"]))


@defines("scaled_mm", "row_wise has_bias", declines=f"{STRIDES}|Invalid scaling configuration")
def scaled_mm(case: Case) -> Any:
    tensors = (case[name] for name in ("a", "b", "scale_a", "scale_b"))
    return torch._scaled_mm(*tensors, bias=case.optional("bias"), out_dtype=case.dtype("output"))


@defines("int8_weight_linear", dtypes="f32 f16 bf16", declines=STRIDES)
def int8_weight_linear(case: Case) -> Any:
    return torch._weight_int8pack_mm(case["input"], case["weight"], case["scales"])


@defines("linear", "trans_weight has_bias", validates="input")
def linear(case: Case) -> Any:
    weight = transposed(case["weight"], case.trans_weight)
    return clamped(case, F.linear(case["input"], weight, case.optional("bias")))
