"""Plays nights with tests/fixtures/changing_plugin.c."""

import functools
import json
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
HOSTILE = "=1+1 </script><img src=x onerror=alert(1)> ]]> \"&' |*a*| ``` [x](y) {0}"
QUICK = {"--cases": 600, "--engine": "sweep", "--lane": "plain", "--isa": "one", "--seed": 1}


@functools.cache
def plugin_bytes():
    flags = ["-O1", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{ROOT}/include"]
    source = ROOT / "tests" / "fixtures" / "changing_plugin.c"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["clang", *flags, source, "-o", f"{folder}/out.so", "-lm"], check=True)
        return Path(folder, "out.so").read_bytes()


def install(kerf, faults="", name="changing.so"):
    """Puts the plugin into kerf's folder with those faults, and returns its --target."""
    path = kerf.folder / name
    path.parent.mkdir(exist_ok=True)
    if not path.exists():
        path.write_bytes(plugin_bytes())
    Path(f"{path}.state").write_text(f" {faults} ")
    return f"./{name}"


def flags(target, *more):
    """Those of a quick night. `more` goes over them, and a value of None leaves one out."""
    chosen = {
        "--target": target,
        "--jobs": 1,
        **QUICK,
        **dict(zip(more[::2], more[1::2], strict=True)),
    }
    return [word for pair in chosen.items() if pair[1] is not None for word in pair]


def night(kerf, faults, *more, status=0):
    return kerf("nightly", *flags(install(kerf, faults), *more), status=status)


def report(kerf, *arguments):
    return json.loads(kerf("report", "--json", *arguments).stdout)


def states(kerf, workspace=None):
    return {finding["kernel"]: finding["state"] for finding in kerf.findings(workspace)}
