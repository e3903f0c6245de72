"""Builds the `scal` plugin of docs/extending.md with faults in it, and plays nights with it."""

import contextlib
import sqlite3
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
QUICK = {"--cases": 2000, "--engine": "sweep", "--jobs": 1, "--seed": 1}

HEAD = """\
#include "kerf/target.h"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>
#define X(i) x[(i) * step]
#define EACH for (int64_t i = 0; i < n; i++)
#define SCALE EACH X(i) *= alpha;
/* The element k places above the highest. */
#define PAST(k) ((volatile float *)(step > 0 ? &X(n - 1) : x))[k]
"""
KERNEL = """
static kerf_status {name}(const kerf_call *call)
{{
    const int64_t n = kerf_int(call, "n");
    const float alpha = (float)kerf_scalar(call, "alpha");
    float *x = kerf_data(call, "x");
    const int64_t step = kerf_tensor_of(call, "x")->strides[0];
    {body}
    return KERF_OK;
}}
"""
ENTRY = '{{"{0}", "scal", KERF_F32, .takes = "{1}", .layouts = "x=step|reversed", .run = {0}}},'
TAIL = """
static const kerf_kernel kernels[] = {{{entries}}};
const kerf_target kerf_plugin = {{KERF_ABI_VERSION, "mine", kernels, KERF_COUNT_OF(kernels)}};
"""


def build(kerf, kernels="SCALE", path="mine.so", flags=(), top="", takes="n=1.."):
    """`kernels` is the body of my_scal, or bodies by name. `top` goes above them."""
    bodies = {"my_scal": kernels} if isinstance(kernels, str) else kernels
    plugin = kerf.folder / path
    plugin.parent.mkdir(parents=True, exist_ok=True)
    plugin.with_suffix(".c").write_text(
        HEAD
        + top
        + "".join(KERNEL.format(name=name, body=body) for name, body in bodies.items())
        + TAIL.format(entries="".join(ENTRY.format(name, takes) for name in bodies))
    )
    usual = ["-O1", "-g", "-w", "-shared", "-fPIC", f"-I{ROOT}/include"]
    subprocess.run(["clang", *usual, *flags, plugin.with_suffix(".c"), "-o", plugin], check=True)
    return f"./{path}"


def flags(*more):
    """Those of a quick night. `more` goes over them, and a value of None leaves one out."""
    chosen = {"--target": "./mine.so", **QUICK, **dict(zip(more[::2], more[1::2], strict=True))}
    return [word for pair in chosen.items() if pair[1] is not None for word in pair]


def night(kerf, *more, status):
    return kerf("nightly", *flags(*more), status=status)


def accept_all(kerf, *more):
    return kerf("accept", "--all", "--because", "known", *more)


def alarms(kerf, workspace=None):
    """The findings that fail and are not accepted."""
    return [
        finding
        for finding in kerf.findings(workspace)
        if finding["state"] not in ("fixed", "not-run") and not finding["accepted"]
    ]


def wait_for(kerf, sql):
    """Waits until a run that is under way has stored a row of that."""
    for _ in range(2000):
        with contextlib.suppress(sqlite3.OperationalError):
            if (kerf.workspace / "db" / "kerf.sqlite").exists() and kerf.rows(sql):
                return
        time.sleep(0.02)
    raise TimeoutError(sql)
