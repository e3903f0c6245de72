"""The committed findings still fail, with kerf and without it, and the seed cases are valid."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = sorted(path.parent for path in ROOT.glob("findings/*/case.json"))
NETLIB = next(Path("/usr/lib").glob("*/blas/libblas.so.3"))

pytestmark = pytest.mark.skipif(
    "avx2" not in Path("/proc/cpuinfo").read_text().split(), reason="this CPU lacks avx2"
)


def run_repro(folder, program, library=None):
    first_line = (folder / "repro.c").read_text().splitlines()[0]
    command = shlex.split(first_line.removeprefix("// build: "))
    command[command.index("-o") + 1] = program
    if library:
        command[-1:] = [library, f"-Wl,-rpath,{library.parent}"]
    subprocess.run(command, cwd=folder, check=True)
    return subprocess.run([program], cwd=program.parent).returncode


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_committed_finding_fails(kerf, folder):
    env = {name: value for name, value in os.environ.items() if name != "BLIS_ARCH_TYPE"}
    kerf("replay", folder / "case.json", status=1, env=env)
    assert run_repro(folder, kerf.folder / "repro") != 0
    assert f"`{folder.name}`" in (ROOT / "findings" / "README.md").read_text()
    if not folder.name.startswith("xnnpack"):
        kerf("replay", folder / "case.json", "--target", f"cblas:{NETLIB}", status=0)
        assert run_repro(folder, kerf.folder / "twin", NETLIB) == 0


@pytest.mark.parametrize("seed", sorted(ROOT.glob("corpus/*.json")), ids=lambda path: path.stem)
def test_seed_case_is_valid(kerf, seed):
    assert kerf("replay", seed, "--target", "simd", status=None).returncode in (0, 125)
