"""group_norm adds up the gradients of its weight and bias in the input's own 16 bits.

Each sample adds its share with an atomic, so the sum stops growing: at 256 in bf16, and at 2,048 in
f16. This uses f16, since bf16 is wrong in Triton's interpreter. The mean that it saves for the
backward pass has 16 bits too.
"""

import torch
import triton.language as tl
from liger_kernel.ops import group_norm
from liger_kernel.transformers.functional import liger_group_norm
from stock import DEVICE, compare

group_norm.rsqrt = lambda x: tl.rsqrt(x)  # the interpreter has no libdevice

samples = 2200
x = torch.tensor([-1.0, 1.0], dtype=torch.float16, device=DEVICE).repeat(samples, 1, 1)
w, b = (torch.ones(1, dtype=x.dtype, device=DEVICE, requires_grad=True) for _ in range(2))
liger_group_norm(x, w, b, 1, 1, 1e-5)[..., 0].sum().backward()
compare(b.grad, torch.tensor([samples]))
