# run: python3 repro.py
# Seen with 2.10.0+cu128, instruction set avx2, on AMD EPYC, family 25 model 1.

import os
import sys

os.environ.setdefault("ATEN_CPU_CAPABILITY", "avx2")

import torch

ones = torch.ones(1, 1, 1, 514, dtype=torch.bfloat16)
_, indices = torch.nn.functional.adaptive_max_pool2d(ones, (1, 2), return_indices=True)
index = int(indices[0, 0, 0, 1])
print(f"the window from 257 to 513 has its maximum at {index}")
sys.exit(index < 257)
