"""Ordinary Triton kernels, right for any sizes and strides, in which `fault` plants a mistake.

Each has a reference in plain PyTorch beside it. FAULTS says which faults each one takes.
"""

import torch
import torch.nn.functional as F
import triton
import triton.language as tl

FAULTS = {
    "softmax": ("load_mask", "store_mask", "contiguous"),
    "layer_norm": ("tail", "one_pass_variance", "contiguous"),
    "matmul": ("load_mask", "store_mask", "tail", "f16_accumulator"),
    "rope": ("contiguous",),
    "attention": ("no_rescale", "tail"),
    "swiglu": ("store_mask", "contiguous", "contiguous_gradient"),
}


def strides(x, fault=None):
    """With the fault "contiguous", those that a contiguous tensor would have."""
    return torch.empty(x.shape, device="meta").stride() if fault == "contiguous" else x.stride()


def empty(x, *shape):
    return torch.empty(shape or x.shape, dtype=x.dtype, device=x.device)


@triton.jit
def softmax_kernel(x, y, x_row, x_column, n, BLOCK: tl.constexpr, FAULT: tl.constexpr):
    row = tl.program_id(0)
    columns = tl.arange(0, BLOCK)
    inside = columns < n
    pointers = x + row * x_row + columns * x_column
    if FAULT == "load_mask":
        values = tl.where(inside, tl.load(pointers), float("-inf")).to(tl.float32)
    else:
        values = tl.load(pointers, mask=inside, other=float("-inf")).to(tl.float32)
    weights = tl.exp(values - tl.max(values, axis=0))
    result = weights / tl.sum(weights, axis=0)
    if FAULT == "store_mask":
        tl.store(y + row * n + columns, result)
    else:
        tl.store(y + row * n + columns, result, mask=inside)


def softmax(x, fault=None):
    """x[M, N]"""
    y = empty(x)
    rows, n = x.shape
    softmax_kernel[(rows,)](x, y, *strides(x, fault), n, triton.next_power_of_2(n), fault)
    return y


def softmax_reference(x):
    return torch.softmax(x, -1)


@triton.jit
def layer_norm_kernel(
    x, w, b, y, x_row, x_column, w_step, b_step, n, eps, BLOCK: tl.constexpr, FAULT: tl.constexpr
):
    row = tl.program_id(0)
    x += row * x_row
    end = n
    if FAULT == "tail":
        end = tl.maximum(n // BLOCK, 1) * BLOCK
    sums = tl.zeros([BLOCK], tl.float32)
    for start in range(0, end, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        sums += tl.load(x + columns * x_column, mask=columns < n, other=0).to(tl.float32)
    mean = tl.sum(sums) / n
    squares = tl.zeros([BLOCK], tl.float32)
    for start in range(0, end, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        values = tl.load(x + columns * x_column, mask=columns < n, other=0).to(tl.float32)
        if FAULT != "one_pass_variance":
            values = tl.where(columns < n, values - mean, 0)
        squares += values * values
    variance = tl.sum(squares) / n
    if FAULT == "one_pass_variance":
        variance -= mean * mean
    scale = 1 / tl.sqrt(variance + eps)
    for start in range(0, n, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        inside = columns < n
        values = tl.load(x + columns * x_column, mask=inside).to(tl.float32)
        weight = tl.load(w + columns * w_step, mask=inside).to(tl.float32)
        bias = tl.load(b + columns * b_step, mask=inside).to(tl.float32)
        tl.store(y + row * n + columns, (values - mean) * scale * weight + bias, mask=inside)


def layer_norm(x, w, b, fault=None):
    """x[M, N] w[N] b[N]"""
    y = empty(x)
    rows, n = x.shape
    steps = (*strides(x, fault), w.stride(0), b.stride(0))
    layer_norm_kernel[(rows,)](x, w, b, y, *steps, n, 1e-5, BLOCK=64, FAULT=fault)
    return y


def layer_norm_reference(x, w, b):
    return F.layer_norm(x, x.shape[-1:], w, b, 1e-5)


@triton.autotune(
    configs=[
        triton.Config({"BM": 32, "BN": 32, "BK": 32}),
        triton.Config({"BM": 64, "BN": 32, "BK": 16}, num_warps=8),
    ],
    key=["m", "n", "k"],
)
@triton.jit
def matmul_kernel(
    a, b, c, m, n, k, a_row, a_column, b_row, b_column,
    FAULT: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr,
):  # fmt: skip
    rows = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    columns = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    total = tl.zeros([BM, BN], tl.float16 if FAULT == "f16_accumulator" else tl.float32)
    blocks = tl.maximum(k // BK, 1) if FAULT == "tail" else tl.cdiv(k, BK)
    for block in range(blocks):
        inner = block * BK + tl.arange(0, BK)
        left_mask = inner[None, :] < k
        if FAULT != "load_mask":
            left_mask &= rows < m
        left = tl.load(a + rows * a_row + inner[None, :] * a_column, mask=left_mask, other=0)
        right_mask = (inner[:, None] < k) & (columns < n)
        right = tl.load(b + inner[:, None] * b_row + columns * b_column, mask=right_mask, other=0)
        total += tl.dot(left, right, input_precision="ieee").to(total.dtype)
    inside = columns < n
    if FAULT != "store_mask":
        inside &= rows < m
    tl.store(c + rows * n + columns, total, mask=inside)


def matmul(a, b, fault=None):
    """a[M, K] b[K, N]"""
    (m, k), n = a.shape, b.shape[1]
    c = empty(a, m, n)

    def grid(meta):
        return triton.cdiv(m, meta["BM"]), triton.cdiv(n, meta["BN"])

    matmul_kernel[grid](a, b, c, m, n, k, *a.stride(), *b.stride(), FAULT=fault)
    return c


def matmul_reference(a, b):
    return a @ b


@triton.jit
def rope_kernel(
    x, cos, sin, y, x_batch, x_time, x_column, cos_time, cos_column, sin_time, sin_column,
    length, half, BLOCK: tl.constexpr,
):  # fmt: skip
    time, batch = tl.program_id(0), tl.program_id(1)
    columns = tl.arange(0, BLOCK)
    inside = columns < half
    x += batch * x_batch + time * x_time
    first = tl.load(x + columns * x_column, mask=inside).to(tl.float32)
    second = tl.load(x + (half + columns) * x_column, mask=inside).to(tl.float32)
    c = tl.load(cos + time * cos_time + columns * cos_column, mask=inside).to(tl.float32)
    s = tl.load(sin + time * sin_time + columns * sin_column, mask=inside).to(tl.float32)
    y += (batch * length + time) * 2 * half
    tl.store(y + columns, first * c - second * s, mask=inside)
    tl.store(y + half + columns, second * c + first * s, mask=inside)


def rope(x, cos, sin, fault=None):
    """x[B, T, 2*H] cos[T, H] sin[T, H]"""
    y = empty(x)
    batches, length, half = *x.shape[:2], cos.shape[1]
    steps = (*strides(x, fault), *cos.stride(), *sin.stride())
    block = triton.next_power_of_2(half)
    rope_kernel[(length, batches)](x, cos, sin, y, *steps, length, half, block)
    return y


def rope_reference(x, cos, sin):
    first, second = x.chunk(2, -1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)


@triton.jit
def load_tile(x, steps, batch, rows, columns, height, width):
    pointers = x + batch * steps[0] + rows[:, None] * steps[1] + columns[None, :] * steps[2]
    inside = (rows[:, None] < height) & (columns[None, :] < width)
    return tl.load(pointers, mask=inside, other=0)


@triton.jit
def attention_kernel(
    q, k, v, out, q_steps, k_steps, v_steps, queries, keys, width, scale,
    BLOCK: tl.constexpr, WIDTH: tl.constexpr, FAULT: tl.constexpr,
):  # fmt: skip
    batch = tl.program_id(1)
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    columns = tl.arange(0, WIDTH)
    query = load_tile(q, q_steps, batch, rows, columns, queries, width)
    largest = tl.full([BLOCK], float("-inf"), tl.float32)
    total = tl.zeros([BLOCK], tl.float32)
    result = tl.zeros([BLOCK, WIDTH], tl.float32)
    blocks = tl.maximum(keys // BLOCK, 1) if FAULT == "tail" else tl.cdiv(keys, BLOCK)
    for block in range(blocks):
        others = block * BLOCK + tl.arange(0, BLOCK)
        key = load_tile(k, k_steps, batch, others, columns, keys, width)
        value = load_tile(v, v_steps, batch, others, columns, keys, width).to(tl.float32)
        scores = tl.dot(query, tl.trans(key), input_precision="ieee") * scale
        scores = tl.where(others[None, :] < keys, scores, float("-inf"))
        new_largest = tl.maximum(largest, tl.max(scores, axis=1))
        weights = tl.exp(scores - new_largest[:, None])
        rescale = tl.exp(largest - new_largest)
        total = total * rescale + tl.sum(weights, axis=1)
        if FAULT != "no_rescale":
            result *= rescale[:, None]
        result += tl.dot(weights, value, input_precision="ieee")
        largest = new_largest
    pointers = out + (batch * queries + rows[:, None]) * width + columns[None, :]
    inside = (rows[:, None] < queries) & (columns[None, :] < width)
    tl.store(pointers, result / total[:, None], mask=inside)


def attention(q, k, v, fault=None):
    """q[B, T, D] k[B, S, D] v[B, S, D]"""
    out = empty(q)
    batches, queries, width = q.shape
    attention_kernel[(triton.cdiv(queries, 32), batches)](
        q, k, v, out, q.stride(), k.stride(), v.stride(), queries, k.shape[1], width, width**-0.5,
        BLOCK=32, WIDTH=max(16, triton.next_power_of_2(width)), FAULT=fault,
    )  # fmt: skip
    return out


def attention_reference(q, k, v):
    return torch.softmax(q @ k.mT * q.shape[-1] ** -0.5, -1) @ v


@triton.jit
def swiglu_kernel(a, g, y, n, BLOCK: tl.constexpr, FAULT: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(a + i, mask=i < n).to(tl.float32)
    result = x * tl.sigmoid(x) * tl.load(g + i, mask=i < n).to(tl.float32)
    if FAULT == "store_mask":
        tl.store(y + i, result)
    else:
        tl.store(y + i, result, mask=i < n)


@triton.jit
def swiglu_backward_kernel(a, g, dy, da, dg, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(a + i, mask=i < n).to(tl.float32)
    gate = tl.load(g + i, mask=i < n).to(tl.float32)
    incoming = tl.load(dy + i, mask=i < n).to(tl.float32)
    sigmoid = tl.sigmoid(x)
    tl.store(da + i, incoming * gate * sigmoid * (1 + x * (1 - sigmoid)), mask=i < n)
    tl.store(dg + i, incoming * x * sigmoid, mask=i < n)


class SwiGLU(torch.autograd.Function):
    @staticmethod
    def forward(ctx, a, g, fault):
        if fault != "contiguous":
            a, g = a.contiguous(), g.contiguous()
        ctx.save_for_backward(a, g)
        ctx.fault = fault
        y, n = empty(a), a.numel()
        swiglu_kernel[(triton.cdiv(n, 1024),)](a, g, y, n, BLOCK=1024, FAULT=fault)
        return y

    @staticmethod
    def backward(ctx, dy):
        a, g = ctx.saved_tensors
        if ctx.fault != "contiguous_gradient":
            dy = dy.contiguous()
        da, dg, n = empty(a), empty(g), a.numel()
        swiglu_backward_kernel[(triton.cdiv(n, 1024),)](a, g, dy, da, dg, n, BLOCK=1024)
        return da, dg, None


def swiglu(a, g, fault=None):
    """a and g of one shape"""
    return SwiGLU.apply(a, g, fault)


def swiglu_reference(a, g):
    return F.silu(a) * g
