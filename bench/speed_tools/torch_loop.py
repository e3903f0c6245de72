"""What a kernel's author writes in Python: fill, call, the same in double, assert_close.

It reads the cases that `loop KERNEL 0` prints, and prints how many it checks in a second."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

Params = dict[str, Any]


def gemm(p: Params, a: Any, b: Any, c: Any) -> Any:
    a, b = (x if p[name] == "none" else x.T for x, name in ((a, "trans_a"), (b, "trans_b")))
    return torch.addmm(c, a, b, alpha=2, beta=p["beta"] != 0)


def padded(p: Params, images: Any) -> Any:
    (top, left), (bottom, right) = p["pad_begin"], p["pad_end"]
    return functional.pad(images, (left, right, top, bottom))


def conv2d(p: Params, images: Any, weight: Any, _bias: Any) -> Any:
    return functional.conv2d(
        padded(p, images), weight, None, p["stride"], 0, p["dilation"], p["groups"]
    )


def avg_pool2d(p: Params, images: Any) -> Any:
    return functional.avg_pool2d(padded(p, images), p["kernel"], p["stride"])


OPS: dict[str, Callable[..., Any]] = {"gemm": gemm, "conv2d": conv2d, "avg_pool2d": avg_pool2d}


def main() -> None:
    torch.set_num_threads(1)
    seconds = float(sys.argv[1])
    cases = json.load(sys.stdin)
    start, done = time.monotonic(), 0
    while time.monotonic() - start < seconds:
        case = cases[done % len(cases)]
        op, params = OPS[case["op"]], case["params"]
        inputs = [torch.rand(each["shape"]) for each in case["tensors"].values() if "fill" in each]
        expected = op(params, *(each.double() for each in inputs)).float()
        torch.testing.assert_close(op(params, *inputs), expected, rtol=1e-3, atol=1e-3)
        done += 1
    print(done / seconds)


if __name__ == "__main__":
    main()
