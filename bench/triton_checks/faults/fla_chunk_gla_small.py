"""The backward pass of chunk_gla does not compile for a value head of at most 8, or 4 in f32.

chunk_gla_bwd_dA rounds that size up to a power of two for tl.dot, with no floor. This calls it
directly, since the interpreter cannot run the forward pass.
"""

import torch
from stock import DEVICE, limit_dot_as_on_nvidia

# isort: split
from fla.ops.gla.chunk import chunk_gla_bwd_dA

limit_dot_as_on_nvidia()
v = torch.ones(1, 16, 1, 4, device=DEVICE)
chunk_gla_bwd_dA(v, v, scale=1.0)
