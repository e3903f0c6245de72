"""Prints the page that shows ops against targets, from the kerf program given."""

import json
import subprocess
import sys
from collections import defaultdict
from typing import Any

OWN_TARGETS = ("simd", "opencl", "cuda")


def listed(kerf: str, *what: str) -> list[dict[str, Any]]:
    output = subprocess.run([kerf, "list", *what, "--json"], check=True, capture_output=True)
    items: list[dict[str, Any]] = json.loads(output.stdout)
    return items


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def page(kerf: str) -> str:
    targets = [t for t in listed(kerf, "targets") if not {"/", ":"} & set(t["name"])]
    dtypes: dict[str, dict[str, set[tuple[str, str]]]] = defaultdict(lambda: defaultdict(set))
    for name in (target["name"] for target in targets if target["available"]):
        for kernel in listed(kerf, "kernels", "--target", name):
            dtypes[name][kernel["op"]].add((kernel["dtype"], kernel["out_dtype"]))
    ops = sorted(op["name"] for op in listed(kerf, "ops", "--target", "simd"))
    columns = sorted(dtypes, key=lambda name: (name in OWN_TARGETS, name))
    outside = [name for name in columns if name not in OWN_TARGETS]
    kernels = {name: sum(map(len, dtypes[name].values())) for name in columns}
    covered = [op for op in ops if any(op in dtypes[name] for name in outside)]
    versions = {target["name"]: target["version"] for target in targets}
    absent = ", ".join(f"`{t['name']}`" for t in targets if not t["available"])
    own = ", ".join(f"`{name}`" for name in columns if name in OWN_TARGETS)

    lines = [
        "# Ops by target",
        "",
        "`make op-table` writes this page from the targets that load on the machine.",
        *([f"These did not, and are left out: {absent}."] if absent else []),
        "",
        f"{len(covered)} of the {len(ops)} ops have a kernel in an outside library. Those offer",
        f"{sum(kernels[name] for name in outside):,} combinations of library, op and dtype.",
        f"That does not count kerf's own kernels ({own}).",
        "",
        row("target", "version", "ops", "ops × dtypes"),
        row(*["---"] * 4),
        *(row(f"`{n}`", versions[n], len(dtypes[n]), f"{kernels[n]:,}") for n in columns),
        "",
        "A cell counts dtypes, or pairs of them for an op such as `cast`.",
        "`kerf list kernels --op NAME` shows which.",
        "",
        row("op", *columns),
        row("---", *["--:"] * len(columns)),
        *(row(f"`{op}`", *(len(dtypes[n].get(op, ())) or "" for n in columns)) for op in ops),
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    print(page(sys.argv[1]))
