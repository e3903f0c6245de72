# run: python3 repro.py
# Seen with 1.4.1+cpu, on AMD EPYC, family 26 model 2.

import sys

import torch
from executorch.exir import to_edge
from executorch.runtime import Runtime

model, inputs = torch.nn.GroupNorm(1, 1), (10000 + torch.arange(4.0).reshape(1, 1, 2, 2),)
exported = to_edge(torch.export.export(model, inputs)).to_executorch()
program = Runtime.get().load_program(exported.buffer)
got, expected = program.load_method("forward").execute(inputs)[0], model(*inputs)
print(f"ExecuTorch gives {got.tolist()}, and PyTorch {expected.tolist()}")
sys.exit(not torch.allclose(got, expected, atol=0.01))
