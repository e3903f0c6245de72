"""What the checks of both libraries share."""

import os
import re
from collections.abc import Callable
from typing import Any, TypeVar

import kerf
import pytest

Test = TypeVar("Test", bound=Callable[..., None])

# For each check, over all its dtypes. A count does not depend on how busy the machine is.
CASES = int(os.environ.get("TRITON_CASES", "150"))
# Most kernels run one program for each row, and on the CPU more rows cost time and show little.
ROWS = {"B": range(1, 5), "T": range(1, 71), "N": range(1, 71)}


def check(kernel: Any, reference: Any, shapes: dict[str, Any], **options: Any) -> None:
    texts = [getattr(each, "shape", each) for each in shapes.values()]
    names = re.findall(r"\w+", " ".join(text for text in texts if isinstance(text, str)))
    dims = {name: ROWS[name] for name in names if name in ROWS} | options.pop("dims", {})
    usual: dict[str, Any] = {"dtypes": "f32 bf16", "backward": True, "cases": CASES}
    kerf.check(kernel, reference, shapes, dims=dims, **usual | options)


def for_each(name: str, *values: Any) -> Callable[[Test], Test]:
    mark: Callable[[Test], Test] = pytest.mark.parametrize(name, values)
    return mark


def has_fault(*programs: str) -> Callable[[Test], Test]:
    """Runs a test twice: narrowed to avoid the faults that these programs show, and whole."""
    reason = ", ".join(f"faults/{name}.py" for name in programs)
    fails = pytest.mark.xfail(raises=kerf.Failure, reason=reason)
    narrow, whole = pytest.param(True, id="narrow"), pytest.param(False, id="whole", marks=fails)
    return for_each("narrow", narrow, whole)
