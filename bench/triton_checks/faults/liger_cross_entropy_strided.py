"""cross_entropy returns the logits as their own gradient if their last stride is not 1.

cross_entropy_forward makes them contiguous, and then asks the copy for `requires_grad`.
"""

import torch
import torch.nn.functional as F
from liger_kernel.transformers.functional import liger_cross_entropy
from stock import DEVICE, compare

x = torch.tensor([[1.0, 2.0], [3.0, 5.0]], device=DEVICE, requires_grad=True)
target = torch.tensor([0, 1], device=DEVICE)
(expected,) = torch.autograd.grad(F.cross_entropy(x.T, target), x)
(got,) = torch.autograd.grad(liger_cross_entropy(x.T, target), x)
compare(got, expected)
