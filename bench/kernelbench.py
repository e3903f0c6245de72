"""For each KernelBench problem in a folder: is its Model quiet as its own solution, and is it found
with a spoiled output? The method: docs/kernelbench.md."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from tools import KERF, Command

SAME = """
class ModelNew(Model):
    pass
"""
# One element, by 1% of the largest. An integer is off by 1.
SPOILED = """
class ModelNew(Model):
    def forward(self, *inputs):
        result = super().forward(*inputs)
        first = result[0] if isinstance(result, (tuple, list)) else result
        spoiled = first.clone(memory_format=torch.contiguous_format)
        spoiled.view(-1)[-1] += first.abs().max() / 100 if first.is_floating_point() else 1
        return spoiled if first is result else (spoiled, *result[1:])
"""


def judge(problems: Path, ending: str, flags: list[str]) -> dict[str, Any]:
    """The rows of the view `pairs`, by problem."""
    with tempfile.TemporaryDirectory() as scratch:
        solutions, workspace = Path(scratch, "solutions"), Path(scratch, "out")
        for problem in problems.rglob("*.py"):
            solution = solutions / problem.relative_to(problems)
            solution.parent.mkdir(parents=True, exist_ok=True)
            solution.write_bytes(problem.read_bytes() + f"\nimport torch\n{ending}".encode())
        command: Command = [KERF, "run", "--target", solutions, "--reference", problems]
        ended = subprocess.run(
            [*command, "--dir", workspace, *flags], stdout=sys.stderr, stderr=sys.stderr
        )
        report = workspace / "reports" / "report.json"
        if not report.exists():
            raise SystemExit(ended.returncode)
        rows = json.loads(report.read_text())["pairs"]
    return {str(Path(row["problem"]).relative_to(problems)): row for row in rows}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=10, help="for each pair")
    parser.add_argument("--seed", default="1")
    options = parser.parse_args()
    problems = options.folder.resolve()
    seconds = options.seconds * len(list(problems.rglob("*.py")))
    flags = ["--time", str(seconds), "--seed", options.seed, "--jobs", "1", "--lane", "plain"]
    same, spoiled = judge(problems, SAME, flags), judge(problems, SPOILED, flags)
    print(f"{'problem':<50} {'same':<20} {'judged':>6}  spoiled")
    for name, row in same.items():
        words = f"{name[:50]:<50} {row['verdict']:<20} {row['judged']:>6}"
        print(f"{words}  {spoiled[name]['verdict']}  {row['reason'] or ''}".rstrip())
    quiet = sum(row["verdict"] == "passes" for row in same.values())
    found = sum(row["verdict"].startswith("fails") for row in spoiled.values())
    print(f"{quiet} of {len(same)} pass as their own solution, and {found} are found when spoiled")
    return 0 if quiet == found == len(same) else 1


if __name__ == "__main__":
    sys.exit(main())
