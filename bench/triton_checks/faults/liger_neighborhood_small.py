"""The backward pass of neighborhood attention does not compile for a small head.

The forward pass gives the inner axis of tl.dot a block of at least 16. The backward pass does not.
"""

import torch
from liger_kernel.transformers.functional import liger_fused_neighborhood_attention
from stock import DEVICE, limit_dot_as_on_nvidia

limit_dot_as_on_nvidia()
q = torch.ones(1, 1, 16, 4, device=DEVICE, requires_grad=True)
liger_fused_neighborhood_attention(q, q, q).sum().backward()
