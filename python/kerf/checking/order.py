"""What `kerf.check` tells the worker, which then need not find out for itself."""

import os
import pickle
from dataclasses import dataclass
from pathlib import Path

from kerf.checking.caller import Caller
from kerf.checking.description import Description

ORDER_VARIABLE = "KERF_CHECK_ORDER"  # names the file that holds one
# A process may import these and still fork.
LIBRARIES = ["torch", "triton", "jax", "pytest"]


@dataclass
class Order:
    """The one check that a run is for."""

    caller: Caller
    description: Description
    search_path: list[str]
    libraries: list[str]
    least_cases: int  # in each dtype


def read_order(path: Path) -> Order | None:
    file = os.environ.get(ORDER_VARIABLE)
    order: Order | None = pickle.loads(Path(file).read_bytes()) if file else None
    return order if order and order.caller.path.samefile(path) else None
