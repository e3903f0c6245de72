"""mHC does not compile unless its number of streams is a power of two.

LigerMHC's docstring gives "Recommended range: [2, 16]". The kernels call tl.arange(0, HC).
"""

import torch
from liger_kernel.transformers.functional import liger_mhc_post_res
from stock import DEVICE

shapes = [(1, 3, 8), (1, 8), (1, 3), (1, 3, 3)]
liger_mhc_post_res(*(torch.ones(shape, device=DEVICE) for shape in shapes))
