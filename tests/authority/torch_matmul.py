from pytorch import clamped, torch_computes


@torch_computes("bmm", "f64 f32 c64 c128")
def bmm(torch, case):
    a, b = case["a"], case["b"]
    return torch.bmm(a.mT if case.trans_a else a, b.mT if case.trans_b else b)


@torch_computes("linear", "f64 f32")
@torch_computes("linear", "bf16", contract="accumulator = bf16")
def linear(torch, case):
    weight = case["weight"].T if case.trans_weight else case["weight"]
    bias = case["bias"] if case.has_bias else None
    return clamped(torch, case, torch.nn.functional.linear(case["input"], weight, bias))
