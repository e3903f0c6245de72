"""CPU time of a Triton kernel's call without a GPU, under kerf and under Triton's interpreter.

OMP_NUM_THREADS=1 python bench/triton_speed.py
OMP_NUM_THREADS=1 python bench/triton_speed.py interpreter
"""

import importlib
import os
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHAPES: dict[str, list[tuple[int, ...]]] = {
    "softmax": [(256, 200)],
    "layer_norm": [(64, 300), (300,), (300,)],
    "rope": [(4, 50, 64), (50, 32), (50, 32)],
    "attention": [(4, 100, 32)] * 3,
    "swiglu": [(100, 1000)] * 2,
}


def main() -> None:
    sys.path[:0] = [str(ROOT / "python"), str(ROOT / "tests" / "python")]
    if sys.argv[1:] == ["interpreter"]:
        os.environ["TRITON_INTERPRET"] = "1"
        kernels = importlib.import_module("triton_kernels")
    else:
        triton_cpu = importlib.import_module("kerf.triton_cpu")
        triton_cpu.install()
        kernels = importlib.import_module("triton_kernels")
        triton_cpu.warm_up()
    for name, shapes in SHAPES.items():
        inputs = [kernels.torch.randn(shape) for shape in shapes]
        times = []
        for _ in range(6):
            start = time.process_time()
            getattr(kernels, name)(*inputs)
            times.append(1000 * (time.process_time() - start))
        print(
            f"{name:12} first call {times[0]:6.1f} ms, best of five more {min(times[1:]):6.1f} ms"
        )


if __name__ == "__main__":
    main()
