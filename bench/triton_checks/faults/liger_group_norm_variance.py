"""group_norm is far off, or NaN, in f32 when a group's mean is large beside its spread.

It computes the variance as E[x^2] - E[x]^2.
"""

import torch
import torch.nn.functional as F
import triton.language as tl
from liger_kernel.ops import group_norm
from liger_kernel.transformers.functional import liger_group_norm
from stock import DEVICE, compare

group_norm.rsqrt = lambda x: tl.rsqrt(x)  # the interpreter has no libdevice

x = 1000 + torch.tensor([[[-0.3, -0.1, 0.1, 0.3]]], device=DEVICE)
w, b = torch.ones(1, device=DEVICE), torch.zeros(1, device=DEVICE)
compare(liger_group_norm(x, w, b, 1, 1, 1e-5), F.group_norm(x, 1, w, b, 1e-5))
