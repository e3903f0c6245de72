"""RoPE rotates the wrong rows of a contiguous query of one token. Liger 0.8.4 has this fault.

It takes its row stride from the axis of size 1.
"""

import torch
from liger_kernel.transformers.functional import liger_rope
from stock import DEVICE, compare

q = torch.arange(1.0, 9, device=DEVICE).view(2, 2, 1, 2)
cos, sin = torch.zeros(1, 1, 2, device=DEVICE), torch.ones(1, 1, 2, device=DEVICE)
expected = torch.cat([-q[..., 1:], q[..., :1]], -1)
compare(liger_rope(q.clone(), q.clone(), cos, sin)[0], expected)
