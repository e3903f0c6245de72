"""The bounds of block products, microscaling and fused layers refuse a spoiled answer."""

import json

import gguf_blocks
import judge
import ml_dtypes_microscaling
import numpy as np
import numpy_layers
import pytest
from test_tightness import everyday_cases, is_refused

MODULES = {module.__name__ for module in (gguf_blocks, ml_dtypes_microscaling, numpy_layers)}
CHECKS = [
    pytest.param(check, id=check.op, marks=[] if check.authority == "NumPy" else [pytest.mark.full])
    for check in judge.GENERATED
    if check.compute.__module__ in MODULES and check.dtype == "f32" and check.op != "mx_quantize"
]


@pytest.mark.parametrize("check", CHECKS)
def test_an_output_that_is_a_hundredth_off_is_refused(check):
    refused = [
        is_refused(description, outputs | {name: values * np.float32(1.01)})
        for description, outputs in everyday_cases(check)[:40]
        for name, values in outputs.items()
        if np.any(np.isfinite(values) & (values != 0))
    ]
    assert len(refused) >= 10
    assert np.mean(refused) > 0.8


def judge_product(name, length, quantize_input, spoil):
    """Of four rows of random blocks and a uniform input."""
    block = gguf_blocks.imported("gguf").GGML_QUANT_SIZES[gguf_blocks.type_of(name)][0]
    params = {"format": name, "m": 2, "n": 4, "blocks": length // block}
    case = {"version": 1, "op": "matmul_blocks", "dtype": "f32"}
    case["params"] = params | {"quantize_input": quantize_input}
    case["tensors"] = {
        "weight": {"fill": "bits", "seed": 1},
        "input": {"fill": "uniform", "seed": 2},
    }
    judge._judge("judge_given", (json.dumps(case), ""), spoil)


@pytest.mark.full
@pytest.mark.parametrize("name", gguf_blocks.SHORT + gguf_blocks.LONG)
@pytest.mark.parametrize("quantize_input", [False, True])
def test_a_long_product_is_refused_when_it_is_a_tenth_off(name, quantize_input):
    judge_product(name, 32768, quantize_input, gguf_blocks.matmul_blocks)
    with pytest.raises(AssertionError, match="expected"):
        judge_product(
            name, 32768, quantize_input, lambda case: 1.1 * gguf_blocks.matmul_blocks(case)
        )


@pytest.mark.full
@pytest.mark.parametrize("name", ["q4_0", "q4_1", "q4_K"])
def test_a_product_must_round_its_input_as_the_format_says(name):
    def unrounded(case):
        case.quantize_input = False
        return gguf_blocks.matmul_blocks(case)

    with pytest.raises(AssertionError, match="expected"):
        judge_product(name, 256, True, unrounded)


def quantized(values, scale, codes, **params):
    """One block of mxfp4, which starts with these values."""
    inputs = {"input": np.pad(np.array(values, np.float32), (0, 32 - len(values)))}
    nibbles = np.pad(np.array(codes, np.uint8), (0, 32 - len(codes)))
    outputs = {"codes": [nibbles[0::2] | nibbles[1::2] << 4], "scales": [[127 + scale]]}
    params |= {"format": "mxfp4", "rows": 1, "blocks": 1}
    judge.judge_given("mx_quantize", params, inputs, outputs)


def test_mxfp4_saturates_and_rounds_ties_to_even():
    """The codes 0 to 7 stand for 0, 0.5, 1, 1.5, 2, 3, 4 and 6, and 8 is the sign."""
    values = [7, 2.5, -0.75, 0.25]
    quantized(values, 0, [7, 4, 8 + 2, 0])
    quantized(values, 1, [6, 2, 8 + 1, 0], round_up=True)
    for scale, codes in (
        (0, [7, 5, 10, 0]),
        (0, [7, 4, 10, 1]),
        (0, [7, 4, 2, 0]),
        (1, [6, 2, 9, 0]),
    ):
        with pytest.raises(AssertionError, match=r"(codes|scales)\["):
            quantized(values, scale, codes)
