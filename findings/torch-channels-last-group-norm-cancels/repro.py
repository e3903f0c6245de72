# run: python3 repro.py
# Seen with 2.13.0, instruction set avx512, on AMD EPYC, family 26 model 2.

import sys

import torch

x = (10000 + torch.arange(8.0)).reshape(1, 2, 2, 2)
expected = torch.group_norm(x, 1)
got = torch.group_norm(x.contiguous(memory_format=torch.channels_last), 1)
print(f"the largest output is {got.max():.2f}, and {expected.max():.2f} for a contiguous input")
sys.exit(not torch.allclose(got, expected, atol=0.01))
