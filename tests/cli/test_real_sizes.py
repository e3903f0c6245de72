"""The ladder of large sizes."""

import json

import scal

QUICK = "--jobs", 1, "--lane", "plain", "--engine", "sweep"


def size_found(kerf):
    [finding] = kerf.findings()
    return json.loads(finding["case_json"])["params"]["n"]


def test_a_fault_past_a_vocabulary_is_found_and_shrunk(kerf):
    target = scal.build(kerf, "EACH X(i) *= i < 128256 ? alpha : 1;")
    kerf("run", "--target", target, *QUICK, "--time", 200, "--max-findings", 1, status=1)
    assert size_found(kerf) == 128257


def test_a_kernel_gets_no_size_past_its_own_limit(kerf):
    target = scal.build(kerf, "if (n > 5000) abort(); SCALE", takes="n=1..5000")
    kerf("run", "--target", target, *QUICK, "--cases", 20_000)
    assert 4096 <= kerf.rows("SELECT largest FROM kernel_stats")[0]["largest"] <= 5000


def test_sizes_beside_a_named_block_are_tried(kerf):
    target = scal.build(kerf, "EACH X(i) *= n > 2 && n % 2999 == 1 && i == n - 1 ? 1 : alpha;")
    flags = "--target", target, *QUICK, "--cases", 10_000
    kerf("run", *flags, "--dir", "without")
    (kerf.folder / "contract.ini").write_text("block_sizes = 2999\n")
    kerf("run", *flags, "--contract", "contract.ini", "--max-findings", 1, status=1)
    assert size_found(kerf) % 2999 == 1
