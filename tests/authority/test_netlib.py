"""The BLAS references, against the reference BLAS."""

from pathlib import Path

NETLIB = next(Path("/usr/lib").glob("x86_64*/blas/libblas.so.3"))


def test_reference_blas_gives_only_its_known_hang(kerf):
    """findings/netlib-gemv-conjugate-hangs confirms that one."""
    flags = ("--cases", 50_000, "--timeout", 0.2, "--lane", "plain")
    kerf("run", "--target", f"cblas:{NETLIB}", *flags, status=1)
    assert {(found["kernel"], found["kind"]) for found in kerf.findings()} <= {
        ("cblas_cgemv", "hang"),
        ("cblas_zgemv", "hang"),
    }
    stats = kerf.rows("SELECT kernel, sum(cases - trivial) AS proved FROM kernel_stats GROUP BY 1")
    wrapped = kerf("list", "kernels", "--target", "openblas").stdout.splitlines()
    assert {row["kernel"] for row in stats} == {line.split()[0] for line in wrapped}
    assert min(row["proved"] for row in stats) > 100
