"""Where a pooling, scatter or resize has several right answers, all pass and no other does."""

import numpy as np
import pytest
from judge import judge_given

IMAGE = {"batch": 1, "channels": 1}


def row(values, dtype=np.float32):
    return np.array(values, dtype).reshape(1, 1, 1, -1)


def passes(op, params, inputs, outputs, contract=""):
    try:
        judge_given(op, params, inputs, outputs, contract)
    except AssertionError as error:
        if ", expected " not in str(error):
            raise
        return False
    return True


def pool_passes(values, output, index, contract=""):
    params = IMAGE | {"kernel": [1, 3], "stride": [1, 4], "size": [1, 4]}
    outputs = {"output": row(output), "indices": row(index, np.int64)}
    return passes("max_pool2d_with_indices", params, {"input": row(values)}, outputs, contract)


def test_a_tie_may_give_any_index_inside_the_window():
    assert [index for index in range(-1, 5) if pool_passes([7, 1, 7, 7], 7, index)] == [0, 2]


def test_a_right_index_does_not_excuse_a_wrong_maximum():
    assert not pool_passes([7, 1, 7, 7], 1, 0)


def test_nan_is_the_maximum():
    assert pool_passes([7, np.nan, 1, 1], np.nan, 1)
    assert not pool_passes([7, np.nan, 1, 1], 7, 0)


def test_subnormals_tie_with_zero_only_for_a_kernel_that_flushes():
    assert pool_passes([0, 1e-40, -1, 1], 0, 0, "flush_to_zero = true")
    assert not pool_passes([0, 1e-40, -1, 1], 0, 0)


@pytest.mark.parametrize(
    "output, right",
    [([3, 2], True), ([4, 2], True), ([1, 2], False), ([7, 2], False), ([3, 4], False)],
)
def test_scatter_keeps_any_one_of_the_elements_that_arrive(output, right):
    inputs = {"input": np.float32([1, 2]), "index": np.int64([0, 0]), "src": np.float32([3, 4])}
    params = {"shape": [2], "axis": 0, "count": 2}
    assert passes("scatter", params, inputs, {"output": np.float32(output)}) == right


def test_a_moved_nan_may_change_only_if_the_contract_says_so():
    params = IMAGE | {"size": [1, 1], "output_size": [1, 1]}
    case = "upsample_nearest2d", params, {"input": row([np.nan])}
    assert not passes(*case, {"output": -row([np.nan])})
    assert passes(*case, {"output": -row([np.nan])}, "nan_by_class = true")
    assert not passes(*case, {"output": row([1])}, "nan_by_class = true")


@pytest.mark.parametrize(
    "output, right",
    [
        ([1, 1, 1, 2, 2, 2], True),
        ([1, 1, 1, 1, 2, 2], True),  # 3 * (1 / 3) may round to just under 1
        ([1, 1, 2, 2, 2, 2], False),
        ([1, 1, 1, 1, 1, 2], False),
        ([1, 1, 2, 2], True),
        ([1, 1, 1, 2], False),  # 2 * (1 / 2) is exact
    ],
)
def test_nearest_takes_either_pixel_only_where_the_coordinate_rounds(output, right):
    params = IMAGE | {"size": [1, 2], "output_size": [1, len(output)]}
    inputs = {"input": row([1, 2])}
    assert passes("upsample_nearest2d", params, inputs, {"output": row(output)}) == right


def test_bilinear_refuses_an_error_that_rounding_cannot_make():
    params = IMAGE | {"size": [1, 2], "output_size": [1, 4], "coordinates": "align_corners"}
    inputs = {"input": row([0, 3])}
    assert passes("upsample_bilinear2d", params, inputs, {"output": row([0, 1 + 3e-7, 2, 3])})
    assert not passes("upsample_bilinear2d", params, inputs, {"output": row([0, 1 + 5e-6, 2, 3])})


def test_roll_takes_negative_shifts_past_the_length():
    x = np.arange(5, dtype=np.float32)
    assert passes("roll", {"shape": [5], "shift": [-7]}, {"input": x}, {"output": np.roll(x, -7)})
