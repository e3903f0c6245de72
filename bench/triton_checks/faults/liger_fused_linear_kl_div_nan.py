"""fused_linear_kl_div is NaN for a one-hot target whose logit is over 88 below the largest.

Its path for close distributions is taken for any one-hot target, and exp(mean_gap) overflows there.
"""

import torch
from liger_kernel.transformers.functional import liger_fused_linear_kl_div
from stock import DEVICE, compare, mend_scalar_comparisons

mend_scalar_comparisons()
one = torch.ones(1, 1, device=DEVICE)
w = torch.tensor([[0.0], [100.0]], device=DEVICE)
target = torch.tensor([[1.0, 0.0]], device=DEVICE)
compare(liger_fused_linear_kl_div(one, w, target), torch.tensor(100.0))
