"""What the torch_*.py modules share. PyTorch is imported only when a check runs."""

import functools

import judge
import numpy as np


def torch_computes(op, dtypes, **settings):
    """As judge.computes. The function gets the torch module and a TorchCase."""

    def register(compute):
        @functools.wraps(compute)
        def run(case):
            import torch

            torch.set_num_threads(1)
            outputs = compute(torch, TorchCase(torch, case))
            if isinstance(outputs, dict):
                return {name: to_array(torch, tensor) for name, tensor in outputs.items()}
            return None if outputs is None else to_array(torch, outputs)

        judge.computes("PyTorch", op, dtypes, **settings)(run)
        return compute

    return register


class TorchCase:
    def __init__(self, torch, case):
        self.torch = torch
        self.case = case

    def __getattr__(self, name):
        return getattr(self.case, name)

    def rounded(self, name):
        """A case gives a scalar with the fewest digits that name it in the dtype."""
        value = getattr(self, name)
        if isinstance(value, float) and self.dtype in ("f32", "c64"):
            return float(np.float32(value))
        return value

    def __getitem__(self, name):
        if self.case.dtypes[name] == "bf16":
            return self.torch.from_numpy(self.case[name].view(np.int16)).view(self.torch.bfloat16)
        if self.case.dtypes[name].startswith("f8"):
            return self.torch.from_numpy(widened(self.case[name], self.case.dtypes[name]))
        return self.torch.from_numpy(self.case[name])


def widened(bits, dtype):
    """PyTorch 1.13 has no 8-bit floats. Their fields fit those of f16."""
    bits = bits.astype(np.uint16)
    if dtype == "f8e5m2":
        return np.array((bits << 8).view(np.float16), np.float32)
    small = ((bits & 0x80) << 8 | (bits & 0x7F) << 7).view(np.float16)
    return np.where(bits & 0x7F == 0x7F, np.nan, 256 * small.astype(np.float32)).astype(np.float32)


def to_array(torch, tensor):
    tensor = tensor.detach().resolve_conj()
    if tensor.dtype == torch.bfloat16:
        return tensor.view(torch.int16).numpy().view(np.uint16)
    return tensor.numpy()


def clamped(torch, case, tensor):
    """Applies the case's output_min and output_max."""
    if not tensor.is_floating_point():
        return tensor
    limits = torch.tensor([case.output_min, case.output_max], dtype=torch.float64)
    return tensor.clamp(*limits.to(tensor.dtype))
