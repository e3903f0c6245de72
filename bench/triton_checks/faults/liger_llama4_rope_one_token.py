"""Llama 4's RoPE rotates the wrong rows of one token whose heads come first in memory.

It takes its row stride from the axis of size 1, which `contiguous()` leaves as it is.
"""

import torch
from liger_kernel.transformers import liger_llama4_text_rotary_pos_emb
from stock import DEVICE, compare

q = torch.arange(1.0, 9, device=DEVICE).view(2, 2, 1, 2).transpose(1, 2)
quarter_turn = torch.tensor([[1j]], device=DEVICE)
expected = torch.cat([-q[..., 1:], q[..., :1]], -1)
compare(liger_llama4_text_rotary_pos_emb(q.clone(), q.clone(), quarter_turn)[0], expected)
