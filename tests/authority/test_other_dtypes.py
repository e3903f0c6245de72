"""What `make bench-authorities` adds to the checks: other dtypes, seeds and large sizes."""

import judge
import numpy as np
import pytest
from other_dtypes import stretched


def check_of(op, compute):
    return judge.Generated("NumPy", op, "f32", "f32", compute)


@pytest.mark.parametrize("dtype", ["f16", "bf16", "f64", "u16"])
def test_a_stretched_check_passes_the_right_answer_and_refuses_a_wrong_one(dtype):
    stretched([check_of("square", lambda case: np.square(case["input"]))], dtype).run()
    with pytest.raises(AssertionError, match="expected"):
        stretched([check_of("square", lambda case: case["input"])], dtype).run()


def test_work_gives_long_axes_and_each_seed_its_own():
    def longest_axes(seed):
        found = []
        check = check_of("neg", lambda case: found.append(max(case.shape)))
        check.tally(20, max_dim=1 << 19, work=1 << 26, seed=seed)
        return found

    assert max(longest_axes(1)) > 4096
    assert longest_axes(1) == longest_axes(1) != longest_axes(2)
