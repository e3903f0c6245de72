"""The BLAS references, against the reference BLAS."""

from pathlib import Path

NETLIB = next(Path("/usr/lib").glob("*/blas/libblas.so.3"))


def test_reference_blas_gives_no_finding(kerf):
    kerf("run", "--target", f"cblas:{NETLIB}", "--cases", 150000, status=0)
    stats = kerf.rows("SELECT kernel, sum(cases - trivial) AS proved FROM kernel_stats GROUP BY 1")
    wrapped = kerf("list", "kernels", "--target", "openblas").stdout.splitlines()
    assert {row["kernel"] for row in stats} == {line.split()[0] for line in wrapped}
    assert min(row["proved"] for row in stats) > 300
