"""A check of each kernel of triton_kernels.py, and of each of its faults, for `kerf run`."""

import functools

import kerf
import triton_kernels

ARGUMENTS = {
    "softmax": {"shapes": {"x": "B N"}},
    "layer_norm": {"shapes": {"x": "B N", "w": "N", "b": "N"}},
    "matmul": {"shapes": {"a": "M K", "b": "K N"}},
    "rope": {"shapes": {"x": "B T 2*D", "cos": "T D", "sin": "T D"}},
    "attention": {
        "shapes": {"q": "B T D", "k": "B S D", "v": "B S D"},
        "dims": {"D": range(1, 129)},
    },
    "swiglu": {"shapes": {"a": "B H", "g": "B H"}, "backward": True},
}

for op, arguments in ARGUMENTS.items():
    for fault in (None, *triton_kernels.FAULTS[op]):
        kerf.check(
            functools.partial(getattr(triton_kernels, op), fault=fault),
            getattr(triton_kernels, f"{op}_reference"),
            **arguments,
            dtypes="f32 f16 bf16",
            name=f"{op}.{fault or 'right'}",
        )
