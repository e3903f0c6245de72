"""fused_recurrent_delta_rule gives no gradient for an initial state that is not contiguous.

`input_guard` copies the state, and the backward pass then asks the copy for `requires_grad`.
"""

import torch
from stock import DEVICE, compare

# isort: split
from fla.ops import fused_recurrent_delta_rule

x = torch.full((1, 1, 1, 2), 0.5, device=DEVICE, requires_grad=True)


def gradient(contiguous: bool) -> torch.Tensor:
    leaf = torch.ones(1, 1, 2, 2, device=DEVICE, requires_grad=True)
    state = leaf.mT.contiguous() if contiguous else leaf.mT
    o, _ = fused_recurrent_delta_rule(x, x, x, initial_state=state)
    return torch.autograd.grad(o.sum(), leaf, materialize_grads=True)[0]


compare(gradient(contiguous=False), gradient(contiguous=True))
