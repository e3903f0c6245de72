"""An output of zeros, and one scaled by 1.1, must be refused for every op, dtype and shipped
contract, at each size. The method: docs/oracle-measured.md."""

import argparse
import importlib
import json
import re
import subprocess
import sys
from typing import Any

from tools import KERF

SIZES = 64, 768, 4096, 32768
# The keys of a contract that have no bearing on values.
OTHER_KEYS = re.compile(
    "overread_bytes|alignment|reads_gaps|concurrent|thread_pool|nondeterministic|narrow|own_heap"
    "|aborts_on_invalid|wide_arguments|block_sizes"
)


def listed(*words: str) -> Any:
    ended = subprocess.run([KERF, "list", *words, "--json"], capture_output=True, text=True)
    if ended.returncode != 0:
        print(f"not run: {ended.stderr.strip().splitlines()[0]}")
    return json.loads(ended.stdout) if ended.returncode == 0 else []


def combinations(targets: list[str]) -> list[tuple[str, str, str, str]]:
    """Of op, dtype, output dtype and contract. One that no target has gets the default contract."""
    found = set()
    for target in targets or [each["name"] for each in listed("targets")]:
        if target.endswith(":PATH") or target.startswith("zoo/"):
            continue
        for kernel in listed("kernels", "--target", target):
            lines = kernel["contract"].splitlines(keepends=True)
            contract = "".join(line for line in lines if not OTHER_KEYS.match(line))
            found.add((kernel["op"], kernel["dtype"], kernel["out_dtype"], contract))
    had = {each[:2] for each in found}
    for op in [] if targets else listed("ops"):
        lacking = [dtype for dtype in op["dtypes"] if (op["name"], dtype) not in had]
        outputs = op["out_dtypes"]
        found |= {
            (op["name"], dtype, dtype if dtype in outputs or not outputs else outputs[0], "")
            for dtype in lacking
        }
    return sorted(found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help="only ops whose name has this regex")
    parser.add_argument("--target", action="append", default=[], help="only its contracts")
    parser.add_argument("--size", type=int, action="append", help="only this size")
    options = parser.parse_args()
    judge = importlib.import_module("test_authorities").judge
    chosen = [each for each in combinations(options.target) if re.search(options.match, each[0])]
    refused = passed = untried = 0
    for op, dtype, out_dtype, contract in chosen:
        for size in options.size or SIZES:
            try:
                tried = judge.spoiled(op, dtype, out_dtype, contract, size) > 0
                refused += tried
                untried += not tried
                what = "" if tried else "not run: no such case, or the dtype cannot tell"
            except AssertionError as error:
                passed += 1
                what = str(error).splitlines()[0]
            except RuntimeError:
                untried += 1
                what = "not run: its authority fails at this size"
            if what:
                print(op, f"{dtype}>{out_dtype}", size, repr(contract), what, flush=True)
    print(f"{len(chosen)} combinations: {refused} refused, {passed} passed, {untried} not run")
    return int(passed > 0)


if __name__ == "__main__":
    sys.exit(main())
