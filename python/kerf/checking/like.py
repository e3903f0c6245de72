"""Makes `shapes` from example arguments."""

import inspect
from typing import Any

from kerf.checking import sizes
from kerf.checking.arguments import Tensor
from kerf.checking.dtypes import FLOATS, read_dtype
from kerf.checking.errors import CheckError
from kerf.checking.spec import Constant, Function


def is_array(value: Any) -> bool:
    return hasattr(value, "__dlpack__")


def names_of(reference: Function, count: int) -> list[str]:
    try:
        named = inspect.signature(getattr(reference, "forward", reference)).parameters.values()
    except (TypeError, ValueError):  # it is built in
        return [f"arg{i}" for i in range(count)]
    names = [each.name for each in named if each.kind <= each.POSITIONAL_OR_KEYWORD]
    return [
        names[i] if i < len(names) and sizes.NAME.fullmatch(names[i]) else f"arg{i}"
        for i in range(count)
    ]


def range_of(integers: Any, names: dict[int, str]) -> dict[str, Any]:
    """They may be indices into any axis that is long enough, most likely the shortest such."""
    if 0 in integers.shape:
        return {"min": 0, "max": 0}
    low, high = int(integers.min()), int(integers.max())
    fitting = [size for size in sorted(names) if high < size <= 2 * high + 2]
    if low < 0 or not fitting:
        return {"min": low, "max": high}
    return {"min": 0, "max": f"{names[fitting[0]]}-1"}


def shapes_like(like: Any, reference: Function) -> tuple[dict[str, Any], dict[str, int], str]:
    """Axes of one size share a name. Also returns the size of each name, and the main dtype."""
    examples = list(like) if isinstance(like, tuple | list) else [like]
    arrays = [each for each in examples if is_array(each)]
    if not arrays:
        raise CheckError("like has no array; pass example arguments, as in like=(x, weight)")
    dtypes = [read_dtype(each.dtype) for each in arrays]
    main = next((dtype for dtype in dtypes if dtype in FLOATS), dtypes[0])
    seen = dict.fromkeys(int(size) for each in arrays for size in each.shape if size != 1)
    names = {size: f"d{i}" for i, size in enumerate(seen)}
    shapes: dict[str, Any] = {}
    for name, each in zip(names_of(reference, len(examples)), examples, strict=True):
        if not is_array(each):
            shapes[name] = Constant(each)
            continue
        dtype = read_dtype(each.dtype)
        limits = {} if dtype in FLOATS or dtype == "bool" else range_of(each, names)
        shape = [names.get(int(size), 1) for size in each.shape]
        shapes[name] = Tensor(shape, None if dtype == main else dtype, **limits)
    return shapes, {name: size for size, name in names.items()}, main
