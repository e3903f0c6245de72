"""ggml's block formats, as the package gguf decodes them. It also supplies the code books."""

import ctypes
import functools

import judge
import numpy as np
from pypi import imported

# gguf decodes all but q1_0 and q2_0. tests/cli/test_ggml.py holds those against ggml.
WITH_BOOKS = ["iq1_s", "iq2_xxs", "iq2_xs", "iq2_s", "iq3_xxs", "iq3_s"]
SHORT = ["q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "mxfp4", "nvfp4", "iq4_nl"]
LONG = ["q2_K", "q3_K", "q4_K", "q5_K", "q6_K", "tq1_0", "tq2_0", "iq4_xs", "iq1_m"] + WITH_BOOKS
SETTINGS = {"limits": f"format={'|'.join(SHORT + LONG)} blocks=1..", "cases": 600}
DECODER = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.POINTER(ctypes.c_float), ctypes.c_int64)


def type_of(name):
    return imported("gguf").GGMLQuantizationType[name.upper()]


@functools.cache
def hand_over_book(name):
    def decode(block, values, count):
        size = imported("gguf").GGML_QUANT_SIZES[type_of(name)][1]
        data = np.frombuffer(ctypes.string_at(block, size), np.uint8)
        np.ctypeslib.as_array(values, [count])[:] = imported("gguf").dequantize(data, type_of(name))

    read = ctypes.CDLL(str(judge.LIBRARY)).kerf_read_code_book
    read.restype = ctypes.c_bool
    assert read(name.encode(), DECODER(decode))


def values_of(name, blocks):
    """A reference runs after its kernel, so the book comes in time."""
    if (book := name.replace("iq1_m", "iq1_s")) in WITH_BOOKS:
        hand_over_book(book)
    return imported("gguf").dequantize(blocks.view(np.uint8), type_of(name))


def offsets_of(name, weight):
    """Of q4_1 and q5_1, one for each block."""
    size = imported("gguf").GGML_QUANT_SIZES[type_of(name)][1]
    return weight.reshape(*weight.shape[:-1], -1, size)[..., 2:4].copy().view(np.float16)[..., 0]


def product(name, weight, values, sums=None):
    """Of rows that broadcast. In q4_1 and q5_1 the offsets meet the given sums, if any."""
    decoded = values_of(name, weight).astype(np.float64)
    if sums is None or name not in ("q4_1", "q5_1"):
        return (decoded * values).sum(-1)
    # Without its offsets, the weight is exact in f32.
    bare = weight.reshape(-1, 20 if name == "q4_1" else 24).copy()
    bare[:, 2:4] = 0
    offsets = offsets_of(name, weight).astype(np.float64)
    return product(name, bare.reshape(weight.shape), values) + (offsets * sums).sum(-1)


def rounded(case, x):
    """The input as the product sees it, and the sum of each block."""
    if not case.quantize_input:
        return x, None
    blocks = x.reshape(*x.shape[:-1], -1, 256 if case.format in LONG else 32)
    scale = np.abs(blocks).max(-1, keepdims=True) / np.float32(127)
    if case.format in LONG:
        codes = np.rint(np.nan_to_num(blocks / scale)).clip(-127, 127)
        return (codes * scale).reshape(x.shape), None
    q8_0 = imported("gguf").quantize(x, type_of("q8_0"))
    codes = q8_0.reshape(*blocks.shape[:-1], 34)[..., 2:].view(np.int8)
    sums = (scale[..., 0] * codes.sum(-1).astype(np.float32)).astype(np.float16)
    return values_of("q8_0", q8_0), sums


@judge.computes("gguf", "dequantize_rows", "f32 f16", **SETTINGS)
def dequantize_rows(case):
    return values_of(case.format, case["input"]) if case.rows else None


@judge.computes("gguf", "dot_blocks", "f32", **SETTINGS)
def dot_blocks(case):
    blocks, sums = case["input"], None
    if case.format in LONG:
        values = blocks[:, :4].copy().view(np.float32).astype(np.float64) * blocks[:, 4:260]
    else:
        values = values_of("q8_0", np.concatenate([blocks[:, :2], blocks[:, -32:]], 1))
        sums = blocks[:, 2:4].copy().view(np.float16).ravel()
    return product(case.format, case["weight"].ravel(), values.ravel(), sums)


@judge.computes("gguf", "matmul_blocks", "f32", **SETTINGS)
def matmul_blocks(case):
    if case.m * case.n == 0:
        return None
    weight = case["weight"].repeat(case.group, 0)[:, None]
    return product(case.format, weight, *rounded(case, case["input"][:, :, None]))


@judge.computes("gguf", "expert_matmul_blocks", "f32", **SETTINGS)
def expert_matmul_blocks(case):
    if case.tokens * case.n == 0:
        return None
    weight = case["weight"][case["ids"]]
    return product(case.format, weight, *rounded(case, case["input"][:, :, None]))
