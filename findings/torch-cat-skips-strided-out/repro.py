# run: python3 repro.py
# Seen with 2.10.0+cu128, instruction set avx2, on AMD EPYC, family 25 model 1.

import os
import sys

os.environ.setdefault("ATEN_CPU_CAPABILITY", "avx2")

import torch

out = torch.zeros(4).as_strided((1, 1), (2, 2))
torch.cat([torch.ones(1, 1)], 1, out=out)
print(f"cat gives {out.item()}, expected 1.0")
sys.exit(out.item() != 1)
