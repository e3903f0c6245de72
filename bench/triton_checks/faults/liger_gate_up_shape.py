"""The backward pass of the fused gate-up SwiGLU raises for an input of three axes.

swiglu_fused_gate_up_forward returns its input flattened, and that is what is saved.
"""

import torch
from liger_kernel.ops.swiglu import LigerFusedGateUpSiLUMulFunction
from stock import DEVICE

y = torch.ones(2, 3, 8, device=DEVICE, requires_grad=True)
LigerFusedGateUpSiLUMulFunction.apply(y).sum().backward()
