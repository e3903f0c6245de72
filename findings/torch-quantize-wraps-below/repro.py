# run: python3 repro.py
# Seen with 2.10.0+cu128, instruction set avx2, on AMD EPYC, family 25 model 1.

import os
import sys

os.environ.setdefault("ATEN_CPU_CAPABILITY", "avx2")

import torch

got = int(torch.quantize_per_tensor(torch.tensor([-1e10]), 1.0, -1, torch.qint8).int_repr())
print(f"-1e10 becomes {got}, expected -128")
sys.exit(got != -128)
