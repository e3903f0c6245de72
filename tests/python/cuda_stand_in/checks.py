"""Checks whose kernels launch the stand-in's one kernel, a copy. For `kerf run`."""

import ctypes
import functools
from concurrent.futures import ThreadPoolExecutor

import kerf
import torch
from kerf.checking import tf32

driver = ctypes.CDLL("libcuda.so.1")
driver.stand_in_copy.argtypes = [ctypes.c_uint64, ctypes.c_uint64, ctypes.c_size_t]
# As many files do, it starts CUDA as it is imported.
assert torch.cuda.is_available()
SCRATCH = torch.empty(4, device="cuda")


def launch(to, source, elements):
    driver.stand_in_copy(to, source, 4 * elements)


def clone(x, fault=None):
    assert x.is_cuda
    out = torch.empty(x.shape, dtype=x.dtype, device="cuda")
    step = x.stride(0)
    for i in range(len(x) - (fault == "tail")):
        launch(out.data_ptr() + 4 * i, x.data_ptr() + 4 * step * i, 1)
    past = x.data_ptr() + 4 * (step * (len(x) - 1) + 1)
    if fault in ("overread", "swallowed"):
        launch(SCRATCH.data_ptr(), past, 1)
    if fault == "swallowed" and driver.cuCtxSynchronize():
        raise kerf.Unsupported
    if fault == "output":
        launch(out.data_ptr() + 4 * len(x), x.data_ptr(), 1)
    if fault == "temporary":
        temporary = torch.empty(3, device="cuda")
        launch(temporary.data_ptr() - 4, x.data_ptr(), 1)
    if fault == "gap" and step > 1 and len(x) > 1:
        launch(x.data_ptr() + 4, x.data_ptr(), 1)
    if fault == "input":
        launch(x.data_ptr(), torch.ones(1, device="cuda").mul_(77).data_ptr(), 1)
    if fault == "memory":
        torch.empty(1 << 28, device="cuda")
    return out


def add(name, kernel, reference=torch.clone, **options):
    options = {"shapes": {"x": "N"}, "dims": {"N": range(1, 40)}} | options
    kerf.check(kernel, reference, arrays="torch", name=name, **options)


add("right", clone)
for fault in ("overread", "swallowed", "output", "temporary", "gap", "input", "tail"):
    add(f"fault.{fault}", functools.partial(clone, fault=fault))
add("greedy", functools.partial(clone, fault="memory"))


def on_cpu(x):
    assert not x.is_cuda
    return x.clone()


class Scale(torch.nn.Module):
    def __init__(self, is_kernel):
        super().__init__()
        self.weight, self.is_kernel = torch.nn.Parameter(torch.tensor(3.0)), is_kernel

    def forward(self, x):
        assert hasattr(self, "on_device") == self.is_kernel == x.is_cuda
        return x / (1 / self.weight) if self.is_kernel else x * self.weight

    def to(self, where):
        """The real one would make a tensor whose device is "cuda"."""
        if where != "cuda":
            return super().to(where)
        self.on_device = True
        return self


def third_on_device(x):
    assert x.is_cuda
    return x / 3


def double_in_place(x):
    x.mul_(2)


def clone_beside_many(x):
    """More blocks than there are guards, and from a thread that has no context."""
    with ThreadPoolExecutor(1) as pool:
        blocks = list(pool.map(lambda size: torch.empty(size, device="cuda"), range(1, 71)))
    assert len({each.data_ptr() for each in blocks}) == 70
    assert not any((each.abs() < 1e37).any() for each in blocks)  # they are poisoned
    return clone(x)


def third_in_tf32(x, launches=True):
    tf32.Launches.in_tf32 = launches
    return (x.contiguous().view(torch.int32) & -(1 << 13)).view(torch.float32) / 3


add("quiet.tf32", third_in_tf32, lambda x: x / 3)
add("fault.tf32", functools.partial(third_in_tf32, launches=False), lambda x: x / 3)
add("quiet.many", clone_beside_many)
add("quiet.far", clone, far=True)
add("quiet.module", Scale(True), Scale(False), backward=True)
add("quiet.cpu_reference", clone, on_cpu)
add("quiet.cuda_reference", lambda x: clone(x) * (1 / 3), third_on_device)
add("quiet.in_place", double_in_place, double_in_place, layouts="step")
add("quiet.empty", clone, dims={"N": range(3)})
add("quiet.cpu_kernel", on_cpu, device="cpu")
add("quiet.cpu_example", on_cpu, shapes=None, dims=None, like=torch.ones(5))
add("wants_cuda", clone, device="cpu")
