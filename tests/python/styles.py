"""Right kernels in f16 and bf16 that round where real GPU kernels do, as checks for `kerf run`."""

import kerf
import torch
from torch.nn import functional as F


def dot(a, b):
    return a.float() @ b.float()


class Flash(torch.autograd.Function):
    """Keeps its weights and their gradients narrow, and gets the weights back from a logsumexp."""

    @staticmethod
    def forward(context, q, k, v):
        scores = dot(q, k.mT) * (q.shape[-1] ** -0.5 * 1.44269504)
        top = scores.amax(-1, True)
        weights = torch.exp2(scores - top)
        total = weights.sum(-1, True)
        out = (dot(weights.to(v.dtype), v) / total).to(q.dtype)
        context.save_for_backward(q, k, v, out, top + torch.log2(total))
        return out

    @staticmethod
    def backward(context, incoming):
        q, k, v, out, logsumexp = context.saved_tensors
        scale = q.shape[-1] ** -0.5
        weights = torch.exp2(dot(q, k.mT) * scale * 1.44269504 - logsumexp)
        delta = (out.float() * incoming.float()).sum(-1, True)
        slopes = (weights * (dot(incoming, v.mT) - delta)).to(q.dtype)
        gradients = dot(slopes, k) * scale, dot(slopes.mT, q) * scale
        return (*(x.to(q.dtype) for x in (*gradients, dot(weights.mT.to(q.dtype), incoming))),)


def prescaled(q, k, v):
    weights = torch.softmax(dot(q * q.shape[-1] ** -0.5, k.mT), -1)
    return dot(weights.to(v.dtype), v).to(q.dtype)


class Softmax(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        weights = torch.exp(x.float() - x.float().amax(-1, True))
        y = (weights * (1 / weights.cumsum(-1)[..., -1:])).to(x.dtype)
        context.save_for_backward(y)
        return y

    @staticmethod
    def backward(context, incoming):
        y, g = context.saved_tensors[0].float(), incoming.float()
        return (y * (g - (y * g).sum(-1, True).to(incoming.dtype))).to(incoming.dtype)


class LayerNorm(torch.autograd.Function):
    @staticmethod
    def forward(context, x, w, b):
        mean = x.float().cumsum(-1)[..., -1:] / x.shape[-1]
        scale = 1 / torch.sqrt(((x.float() - mean) ** 2).mean(-1, True) + 1e-5)
        context.save_for_backward(x, w, mean, scale)
        return ((x.float() - mean) * scale * w.float() + b.float()).to(x.dtype)

    @staticmethod
    def backward(context, incoming):
        x, w, mean, scale = context.saved_tensors
        normal, g = (x.float() - mean) * scale, incoming.float()
        weighted = w.float() * g
        shift = normal * (normal * weighted).mean(-1, True) + weighted.mean(-1, True)
        gradients = (weighted - shift) * scale, (g * normal).sum(0), g.sum(0)
        return tuple(each.to(x.dtype) for each in gradients)


def rms_norm(x, w):
    return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6) * w


def rms_norm_as_llama(x, w):
    return rms_norm(x.float(), 1).to(x.dtype) * w


def by_ops(q, k, v):
    return torch.softmax(q @ k.mT / q.shape[-1] ** 0.5, -1) @ v


def in_f32(function):
    return lambda *xs: function(*(x.float() for x in xs)).to(xs[0].dtype)


def in_blocks(a, b, bias):
    total = sum(dot(a[:, k : k + 16], b[k : k + 16]) for k in range(0, len(b), 16))
    return torch.relu(total + bias).to(a.dtype)


ATTENTION = {"q": "T D", "k": "S D", "v": "S D"}
ROW = {"x": "B N", "w": "N"}
PAIRS = {
    "flash_by_ops": (Flash.apply, by_ops, ATTENTION),
    "flash_in_f32": (Flash.apply, in_f32(by_ops), ATTENTION),
    "flash_fused": (Flash.apply, F.scaled_dot_product_attention, ATTENTION),
    # Autograd keeps the gradient of its weights in the dtype, which larger values overflow in f16.
    "prescaled": (prescaled, in_f32(by_ops), ATTENTION | {"v": kerf.Tensor("S D", min=-4, max=4)}),
    "softmax": (Softmax.apply, lambda x: torch.softmax(x, -1), {"x": "B N"}),
    "layer_norm": (
        LayerNorm.apply,
        lambda x, w, b: F.layer_norm(x, w.shape, w, b),
        ROW | {"b": "N"},
    ),
    "bias": (lambda x, w, b: x @ w.T + b, F.linear, {"x": "M K", "w": "N K", "b": "N"}),
    "rms_norm": (rms_norm_as_llama, in_f32(rms_norm), ROW),
    "linear": (
        in_blocks,
        lambda a, b, bias: torch.relu(a @ b + bias),
        {"a": "M K", "b": "K N", "bias": "N"},
    ),
}

for name, (kernel, reference, shapes) in PAIRS.items():
    kerf.check(kernel, reference, shapes, dtypes="f32 f16 bf16", backward=True, name=name)
