"""fused_linear_jsd gives a loss of 0 for a teacher that is sure and a student that guesses.

Its path for close distributions leaves out each class whose teacher probability underflows.
"""

import math

import torch
from liger_kernel.transformers.functional import liger_fused_linear_jsd
from stock import DEVICE, compare, mend_scalar_comparisons

mend_scalar_comparisons()
one = torch.ones(1, 1, device=DEVICE)
student = torch.tensor([[0.0], [0.0]], device=DEVICE)
teacher = torch.tensor([[0.0], [-120.0]], device=DEVICE)
forward_kl = liger_fused_linear_jsd(one, student, one, teacher, jsd_beta=0.0)
compare(forward_kl, torch.tensor(math.log(2)))
