"""The GPU that kernels and their wrappers are told of."""

NAME = "NVIDIA GPU emulated by kerf"
# The newest that has fp8 but no TMA, so that Triton turns descriptors into pointers.
CAPABILITY = 89
MAJOR, MINOR = divmod(CAPABILITY, 10)
WARP_SIZE = 32
# Few, so that a persistent kernel goes round its loop on small inputs too.
MULTIPROCESSORS = 4
SHARED_MEMORY = 101376
REGISTERS = 65536
MEMORY = 16 << 30
