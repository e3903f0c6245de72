"""Sanitized programs keep clear of the addresses that clang 14's sanitizers need, however many
bits of them Linux draws at random (vm.mmap_rnd_bits)."""

import shutil
import subprocess

import pytest
from nights import ROOT
from repros import run_repro

PLUGIN = (ROOT / "examples" / "plugin" / "axpy.c").read_text()
ADDR_NO_RANDOMIZE = 0x40000
QUICK = ("--target", "./kernel.so", "--cases", 300, "--jobs", 1)


def has_a_fixed_address(program):
    """Whether its ELF type is ET_EXEC."""
    with open(program, "rb") as file:
        return file.read(18)[16] == 2


def build(kerf, source, *flags):
    (kerf.folder / "kernel.c").write_text(source)
    kerf("build", "kernel.c", "-o", "kernel.so", *flags)


@pytest.mark.parametrize("lane", ["asan", "tsan"])
def test_sanitized_worker_has_a_fixed_address(lane):
    assert has_a_fixed_address(ROOT / "build" / "lib" / "kerf" / lane / "kerf-worker")


def test_sanitized_repro_has_a_fixed_address_and_names_the_line(kerf):
    build(kerf, PLUGIN.replace("for (; i < n; i++)", "for (; i <= n; i++)"))
    kerf("run", *QUICK, "--max-findings", 1, status=1)
    finding = kerf.findings()[0]
    assert "kernel.c:" in finding["report"]
    kerf("repro", finding["id"], "-o", "bug.c")
    assert run_repro(kerf.folder / "bug.c").returncode == 1
    assert has_a_fixed_address(kerf.folder / "bug")


def test_pointer_cut_to_32_bits_does_not_point_into_the_worker():
    """Tensors lie within 16 MiB of a multiple of 2 GiB."""
    headers = subprocess.check_output(
        ["readelf", "-lW", ROOT / "build/lib/kerf/asan/kerf-worker"], text=True
    )
    loaded = [line.split() for line in headers.splitlines() if line.split()[:1] == ["LOAD"]]
    assert loaded
    for _, _, start, _, _, size, *_ in loaded:
        assert 2**24 < int(start, 16) < int(start, 16) + int(size, 16) < 2**31 - 2**24


def test_tsan_worker_runs_without_random_addresses(kerf):
    if subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode != 0:
        pytest.skip("not run: this system does not let a process turn random addresses off")
    check = f"if (!(personality(0xffffffff) & {ADDR_NO_RANDOMIZE})) abort();\n    if (alpha == 0)"
    headers = "#include <stdlib.h>\n#include <sys/personality.h>\n"
    build(kerf, headers + PLUGIN.replace("if (alpha == 0)", check), "--lane", "tsan")
    kerf("run", *QUICK, "--lane", "tsan")


def test_tsan_worker_that_cannot_start_says_what_to_do(kerf):
    """The worker is a stand-in that dies as the real one does."""
    worker = kerf.folder / "lib" / "kerf" / "tsan" / "kerf-worker"
    worker.parent.mkdir(parents=True)
    worker.write_text(
        "#!/bin/sh\necho 'FATAL: ThreadSanitizer: unexpected memory mapping 0x72-0x73'; exit 66"
    )
    worker.chmod(0o755)
    (kerf.folder / "bin").mkdir()
    kerf.program = shutil.copy(kerf.program, kerf.folder / "bin")
    (kerf.folder / "kernel.so").touch()
    result = kerf("run", *QUICK, "--lane", "tsan", status=None)
    assert result.returncode > 1 and "seccomp=unconfined" in result.stderr
