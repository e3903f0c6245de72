"""Ops that read or write where indices or a mask say."""

from typing import Any

from kerf.pytorch.definition import Case, defines
from kerf.pytorch.expression import F, aten, torch, writing

WITHOUT_F8 = "f64 f32 f16 bf16 i64 i32 i16 i8 u8 bool c64 c128"
COMBINATION = "reduce exclude_input"


# Where there is nothing to copy, PyTorch need not look at the indices.
@defines("gather", "trim", validates="index")
def gather(case: Case) -> Any:
    case.refuse_empty("output")
    return torch.gather(case["input"], case.axis, case["index"])


@defines("index_select", validates="index")
def index_select(case: Case) -> Any:
    case.refuse_empty("output")
    return torch.index_select(case["input"], case.axis, case["index"])


@defines("take", "from_end", dtypes=WITHOUT_F8)
def take(case: Case) -> Any:
    return writing(torch.take(case["input"], case["index"]))


@defines("embedding", validates="index")
def embedding(case: Case) -> Any:
    case.refuse_empty("output")
    return F.embedding(case["index"], case["weight"])


@defines("embedding_backward", "padding_row by_frequency")
def embedding_backward(case: Case) -> Any:
    options = case.rows, case.padding_row, case.by_frequency
    return aten.embedding_dense_backward(case["grad_output"], case["index"], *options)


@defines("embedding_bag", "padding_row mode")
def embedding_bag(case: Case) -> Any:
    return F.embedding_bag(
        *(case[name] for name in ("index", "weight", "offsets")),
        mode=case.mode.removeprefix("weighted_"),
        per_sample_weights=case["sample_weights"] if case.mode == "weighted_sum" else None,
        padding_idx=None if case.padding_row < 0 else case.padding_row,
    )


def scattered(case: Case, *arguments: object, **options: object) -> Any:
    tensors = case["input"], case.axis, case["index"], case["src"]
    return writing(getattr(torch, case.op)(*tensors, *arguments, **options))


@defines("scatter scatter_add", "trim")
@defines("index_copy", dtypes=WITHOUT_F8)
def scatter(case: Case) -> Any:
    return scattered(case)


@defines("scatter_reduce", f"trim {COMBINATION}")
@defines("index_reduce", "reduce=prod|mean|amax|amin exclude_input")
def scatter_reduce(case: Case) -> Any:
    return scattered(case, case.reduce, include_self=not case.exclude_input)


@defines("index_add", "alpha")
def index_add(case: Case) -> Any:
    return scattered(case) if case.alpha == 1 else scattered(case, alpha=float(case.alpha))


@defines("index_fill", dtypes=WITHOUT_F8)
def index_fill(case: Case) -> Any:
    return case["input"].index_fill(case.axis, case["index"], case["value"])


@defines("index index_put index_put_add", "indices from_end")
def advanced_indexing(case: Case) -> Any:
    indices = [None] * case.axis + [case[f"index{i}"] for i in range(case.indices)]
    if case.op == "index":
        return aten.index(case["input"], indices)
    return aten.index_put(case["input"], indices, case["src"], case.op == "index_put_add")


@defines("masked_fill", dtypes=WITHOUT_F8)
def masked_fill(case: Case) -> Any:
    return case["input"].masked_fill(case["mask"], case["value"])


@defines("fill", dtypes=WITHOUT_F8)
def fill(case: Case) -> Any:
    return case["output"].fill_(case["value"].item())


@defines("masked_scatter", dtypes=WITHOUT_F8)
def masked_scatter(case: Case) -> Any:
    return case["input"].masked_scatter(case["mask"], case["src"])


@defines("searchsorted", "right shared")
def searchsorted(case: Case) -> Any:
    if case.shared:
        return writing(torch.bucketize(case["values"], case["boundaries"], right=case.right))
    return writing(torch.searchsorted(case["boundaries"], case["values"], right=case.right))
