from pytorch import clamped, torch_computes


@torch_computes("add", "f64 f32 bf16 i64 i32 i16 i8 u8")
def add(torch, case):
    return clamped(torch, case, (case["a"] + case["b"]).reshape(case["output"].shape))
