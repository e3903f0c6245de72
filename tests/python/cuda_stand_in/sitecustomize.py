"""Makes PyTorch for the CPU act as PyTorch for CUDA does, on the driver of tests/gpu/stand_in.

That driver's memory is the host's. A tensor is "on the device" if kerf has handed it over as such,
or if it comes from `torch.empty` or `.to` with the device "cuda"; other ops give CPU tensors.
It shows nothing about what the real PyTorch or a real device does.
"""

import ctypes
import math
import os
import weakref

import torch
from kerf import triton_cpu

POINTER, SIZE, INT = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
get_pointer = ctypes.PYFUNCTYPE(POINTER, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Allocator:
    def __init__(self, path, allocate, free):
        library = ctypes.CDLL(path)
        self.allocate = ctypes.CFUNCTYPE(POINTER, SIZE, INT, POINTER)((allocate, library))
        self.free = ctypes.CFUNCTYPE(None, POINTER, SIZE, INT, POINTER)((free, library))


class State:
    allocator = None
    owner = None  # the process that has started CUDA


def start():
    if State.owner not in (None, os.getpid()):
        raise RuntimeError("Cannot re-initialize CUDA in forked subprocess")
    State.owner = os.getpid()
    return True


def change_allocator(allocator):
    if State.owner or "STAND_IN_FIXED_ALLOCATOR" in os.environ:
        raise RuntimeError("Can't swap an already initialized allocator")
    State.allocator = allocator


def patch_torch():
    empty, ones, tensor, empty_strided = torch.empty, torch.ones, torch.tensor, torch.empty_strided
    to, from_dlpack = torch.Tensor.to, torch.from_dlpack

    def marked(array):
        array.untyped_storage().on_device = True
        return array

    def allocate(*shape, dtype=None, device=None):
        like = empty(*shape, dtype=dtype, device="meta")
        size = math.prod(like.shape) * like.element_size()
        if str(device) != "cuda":
            return empty(*shape, dtype=dtype, device=device)
        start()
        if not State.allocator or size == 0:
            return marked(empty(*shape, dtype=dtype))
        address = State.allocator.allocate(size, 0, None)
        if not address:
            raise RuntimeError("CUDA error: an illegal memory access was encountered")
        memory = (ctypes.c_char * size).from_address(address)
        weakref.finalize(memory, State.allocator.free, address, size, 0, None)
        return marked(torch.frombuffer(memory, dtype=like.dtype).view(like.shape).detach())

    def move(array, *arguments, **options):
        if not arguments or str(arguments[0]) != "cuda":
            return to(array, *arguments, **options)
        return allocate(array.shape, dtype=array.dtype, device="cuda").copy_(array)

    def adopt(capsule):
        device_type = INT.from_address(get_pointer(capsule, b"dltensor") + 8)
        on_device, device_type.value = device_type.value == 2, 1
        return marked(from_dlpack(capsule)) if on_device else from_dlpack(capsule)

    def with_device(make):
        def call(*arguments, device=None, **options):
            if device != "cuda":
                return make(*arguments, device=device, **options)
            return marked(make(*arguments, **options))

        return call

    torch.empty, torch.Tensor.to, torch.from_dlpack = allocate, move, adopt
    torch.ones, torch.tensor, torch.empty_strided = map(with_device, (ones, tensor, empty_strided))
    torch.Tensor.is_cuda = property(lambda array: hasattr(array.untyped_storage(), "on_device"))
    torch.version.cuda = "13.0"
    torch.cuda.init = torch.cuda.is_available = start
    torch.cuda.memory.CUDAPluggableAllocator = Allocator
    torch.cuda.memory.change_current_allocator = change_allocator


triton_cpu.has_gpu = lambda: os.environ.get("CUDA_VISIBLE_DEVICES") != "-1"
patch_torch()
