"""The committed findings still fail, with kerf and without it, and the seed cases are valid."""

import json
import os
import re
import shutil
from functools import cache
from pathlib import Path
from subprocess import run

import pytest
from repros import command_in, run_repro

ROOT = Path(__file__).parents[2]
FOLDERS = sorted(path for path in (ROOT / "findings").iterdir() if path.is_dir())
NETLIB = next(Path("/usr/lib").glob("x86_64*/blas/libblas.so.3"))
# Starting Python or a device's compiler takes seconds.
SLOW = ("torch", "inductor", "executorch", "clblast", "opencl")


def repro_in(folder):
    (source,) = [path for path in (folder / "repro.c", folder / "repro.py") if path.exists()]
    return source


@cache
def described(program, target):
    listed = run([program, "list", "targets", "--json", "--target", target], capture_output=True)
    return json.loads(listed.stdout)[0] if listed.returncode == 0 else {"available": False}


def isa_to_run_on(kerf, folder, target):
    """Skips unless the version and the instruction set that the folder names are here."""
    library = described(kerf.program, target)
    text = repro_in(folder).read_text() + (folder / "README.md").read_text()
    text = re.sub(r"\n(//|#) ", " ", text)
    seen = re.search(r"instruction set (\S+), on", text)
    if not library["available"] or not library["isas"]:
        pytest.skip(f"{target} is not installed")
    if library["version"] not in text:
        pytest.skip(f"{target} is here in another version: {library['version']}")
    if seen and seen[1] not in library["isas"]:
        pytest.skip(f"{target} cannot use {seen[1]} here")
    return ("--isa", seen[1]) if seen else ()


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_folder_is_complete_and_needs_no_kerf(folder):
    source = repro_in(folder)
    assert json.loads((folder / "case.json").read_text())["target"]
    assert (folder / "README.md").read_text().strip()
    assert not re.search(r'#include ["<]kerf|kerf_plugin|import kerf', source.read_text())
    command = command_in(source, "run" if source.suffix == ".py" else "build")
    assert not re.search(r"/(tmp|home|root|work)/", command)


@pytest.mark.parametrize(
    "folder",
    [
        pytest.param(path, marks=pytest.mark.full) if path.name.startswith(SLOW) else path
        for path in FOLDERS
    ],
    ids=lambda folder: folder.name,
)
def test_committed_finding_fails(kerf, folder, monkeypatch):
    case = folder / "case.json"
    target = json.loads(case.read_text())["target"]
    isa = isa_to_run_on(kerf, folder, target)
    kerf("replay", case, *isa, status=1)
    prefix = ROOT / "build" / "libraries" / target  # where `make ggml` and its like install
    for name, part in (("CPATH", "include"), ("LIBRARY_PATH", "lib"), ("LD_RUN_PATH", "lib")):
        monkeypatch.setenv(name, str(prefix / part))
    if environment := os.environ.get("KERF_PYTHON"):
        monkeypatch.setenv("PATH", f"{environment}/bin", prepend=os.pathsep)
    source = Path(shutil.copy(repro_in(folder), kerf.folder))
    ran = run_repro(source)
    assert ran.returncode not in (0, 125), ran.stdout + ran.stderr
    assert not re.search("ImportError|ModuleNotFound|not found|loading shared", ran.stderr)

    # Netlib's reference BLAS stands in for a fixed library.
    text, is_blas = re.subn(r"-l(openblas|blis)\b", str(NETLIB), source.read_text(), count=1)
    if is_blas and not re.search(r"set_num_threads|cblas_\w+axpby|gemmt", text):
        source.write_text(text)
        ran = run_repro(source, env={**os.environ, "LD_LIBRARY_PATH": str(NETLIB.parent)})
        assert ran.returncode == 0, ran.stdout + ran.stderr


@pytest.mark.parametrize("seed", sorted(ROOT.glob("corpus/*.json")), ids=lambda path: path.stem)
def test_seed_case_is_valid(kerf, seed):
    assert kerf("replay", seed, "--target", "simd", status=None).returncode in (0, 125)
