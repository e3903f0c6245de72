# run: python3 repro.py
# Seen with 2.10.0+cu128, instruction set avx2, on AMD EPYC, family 25 model 1.

import os
import sys

os.environ.setdefault("ATEN_CPU_CAPABILITY", "avx2")

import torch

query, ones = torch.full((1, 1, 1, 1), float("nan")), torch.ones(1, 1, 1, 1)
got = torch.nn.functional.scaled_dot_product_attention(query, ones, ones)
print(f"attention gives {got.item()}, expected nan")
sys.exit(not got.isnan().item())
