"""What the libraries state about their kernels. docs/targets/pytorch.md has the sources."""

from kerf.pytorch.common import Clauses

# glibc counts from the correctly rounded result, which is itself half a ULP off.
LIBM: Clauses = [
    ("acosh_* asinh_* atan2_* atanh_* cosh_* log10_* log2_* mish_* sinh_* tanh_*", {"ulps": 2.5}),
    ("erfc_*", {"ulps": 5.5}),
    ("lgamma_*", {"ulps": 7.5}),
    ("lgamma_f64", {"ulps": 4.5}),
]

ATEN: Clauses = [
    *LIBM,
    ("sin_f32 cos_f32", {"ulps": 3.5}),
    ("cast_*_f16 cast_*_bf16 cast_*_f8*", {"accumulator": "f32"}),
    ("*_c64*", {"alignment": 8}),
    ("*_c128*", {"alignment": 16}),
    # Versions differ on whether it saturates.
    ("cast_*_f8e4m3fn", {"excepted": "input.to(torch.complex128).real.abs() > 464"}),
    # Intermediate results may overflow.
    (
        "lgamma_f32 lgamma_bf16 lgamma_f64",
        {"excepted": "input > torch.finfo(input.dtype).max / 1024"},
    ),
    # These pass through f32, and PyTorch does not promise to keep a NaN's payload.
    ("gather_f16 gather_bf16", {"excepted": "input.isnan()"}),
    ("nrm2_*", {"unscaled_norm": True}),
]

EXECUTORCH: Clauses = [("*", {"aborts_on_invalid": True}), *ATEN]
