# run: python3 repro.py
# Seen with 2.10.0+cu128, instruction set avx2, on AMD EPYC, family 25 model 1.

import os
import sys

os.environ.setdefault("ATEN_CPU_CAPABILITY", "avx2")

import torch

out = torch.zeros(8)[::2]
torch.ops.aten.gelu.out(torch.ones(4), out=out)
print(f"gelu gives {out.tolist()}, expected 0.8413 four times")
sys.exit(bool((out == 0).any()))
