"""Which problem each KernelBench solution is for. tests/python judges the pairs."""

import pytest


def write(kerf, *names, text="class ModelNew: pass\n"):
    for name in names:
        (kerf.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (kerf.folder / name).write_text(text)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--reference problems", "--reference needs --target SOLUTION.py"),
        ("--target lost.py --reference nothing.py", "there is no file or folder nothing.py"),
        ("--target simd --reference problems/level1/1_a.py", "is for a Python file"),
        ("--target lost.py --reference problems", "lost.py: no problem in problems has its name"),
        ("--target 1_x.py --reference problems", "problems/level1/1_a.py or for problems/level2/"),
        ("--target helpers --reference problems", "helpers holds no solution with a ModelNew"),
    ],
)
def test_a_solution_without_one_problem_is_bad_input(kerf, flags, message):
    write(kerf, "lost.py", "1_x.py", "problems/level1/1_a.py", "problems/level2/1_b.py")
    write(kerf, "helpers/common.py", text="BLOCK = 64\n")
    assert message in kerf("run", *flags.split(), status=2).stderr
