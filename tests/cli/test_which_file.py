"""A verdict comes from the file that was meant, and a pass counts only where it proves a fix."""

import json
import shutil

import pytest
from conftest import Kerf
from scal import SANITIZERS, build, flags, night

WRONG = "SCALE X(0) += 1;"
OVERFLOWS = "SCALE volatile int sum = 0x7fffffff; sum += n > 3;"


def states(kerf):
    return [finding["state"] for finding in kerf.findings()]


def test_a_build_without_sanitizers_does_not_fix_what_they_found(kerf):
    build(kerf, OVERFLOWS, flags=SANITIZERS)
    night(kerf, status=1)
    [finding] = kerf.findings()
    build(kerf, OVERFLOWS)
    assert "sanitizers that this build lacks" in night(kerf, status=3).stderr
    assert states(kerf) == ["not-run"]
    kerf("replay", finding["id"], status=125)
    build(kerf, flags=SANITIZERS)
    night(kerf, status=0)
    assert states(kerf) == ["fixed"]


def test_two_plugins_with_one_name_do_not_fix_each_other(kerf):
    broken, right = build(kerf, WRONG, "broken.so"), build(kerf, path="right.so")
    night(kerf, "--target", broken, status=1)
    kerf("run", *flags("--target", right), status=0)
    assert states(kerf) == ["not-run"]
    night(kerf, "--target", broken, status=1)
    assert states(kerf) == ["still-failing"]
    kerf("nightly", "--target", right, *flags("--target", broken), status=1)
    assert states(kerf) == ["still-failing"]


def test_a_plugin_that_is_moved_keeps_its_findings(kerf):
    night(kerf, "--target", build(kerf, WRONG, "old/mine.so"), status=1)
    shutil.rmtree(kerf.folder / "old")
    night(kerf, "--target", build(kerf, path="new/mine.so"), status=0)
    assert states(kerf) == ["fixed"]


def test_in_a_copied_project_replay_loads_the_copys_plugin_and_says_so(kerf, tmp_path):
    first, copy = Kerf(tmp_path / "first"), Kerf(tmp_path / "copy")
    build(first, WRONG)
    assert f"mine is {first.folder}/mine.so" in night(first, status=1).stdout
    [finding] = first.findings()
    shutil.copytree(first.folder, copy.folder)
    build(copy)
    assert f"{copy.folder}/mine.so" in copy("replay", finding["id"], status=0).stdout
    assert f"{first.folder}/mine.so" in first("replay", finding["id"], status=1).stdout
    night(copy, status=0)
    assert states(copy) == ["fixed"]


@pytest.mark.parametrize("section", ["build/k.so", "./build/k.so"])
def test_a_path_in_the_config_counts_from_its_folder(kerf, section):
    build(kerf, path="build/k.so")
    build(kerf, WRONG, "ci/build/k.so")
    (kerf.folder / "ci" / "kerf.ini").write_text(f"[{section}]\n")
    result = kerf("nightly", *flags("--target", None, "--config", "ci/kerf.ini"), status=1)
    assert f"{kerf.folder}/ci/build/k.so" in result.stdout


@pytest.mark.parametrize("command", ["run", "nightly"])
def test_a_contract_section_that_matches_no_kernel_is_bad_input(kerf, command):
    build(kerf)
    contract = kerf.folder / "contract.ini"
    contract.write_text("[my_*]\nulps = 2\n\n[my_scale]\nulps = 4\n")
    message = kerf(command, *flags("--contract", "contract.ini"), status=2).stderr
    assert "contract.ini: line 4" in message and "my_scal'" in message
    assert not kerf.workspace.exists()
    contract.write_text("[my_*]\nulps = 2\n")
    kerf(command, *flags("--contract", "contract.ini"), status=0)


def test_a_case_that_names_an_unknown_kernel_does_not_pass(kerf):
    build(kerf, WRONG)
    night(kerf, status=1)
    case = json.loads(kerf.findings()[0]["case_json"]) | {"kernel": "my_scale"}
    (kerf.folder / "case.json").write_text(json.dumps(case))
    output = kerf("replay", "case.json", "--target", build(kerf), status=125).stdout
    assert "my_scale" in output and "passes" not in output


def test_a_pull_request_deletes_only_its_own_folder(kerf):
    build(kerf)
    notes = kerf.folder / "pull-request" / "notes.txt"
    notes.parent.mkdir()
    notes.write_text("mine")
    request = ["nightly", "--pull-request", *flags("--dir", ".")]
    assert "pull-request holds files" in kerf(*request, status=2).stderr
    assert notes.read_text() == "mine"
    notes.unlink()
    kerf(*request)
    notes.write_text("mine")
    kerf(*request)
    assert notes.read_text() == "mine"
