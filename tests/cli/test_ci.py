"""What runs kerf on many machines: the GitHub action and the Slurm script."""

import os
import re
import shutil
import socket
import subprocess

import pytest
from nights import ROOT, install, night, states

TOOLS = ROOT / "build" / "ci-tools"
CONFIG = (
    "cases = 200\nseed = 1\njobs = 1\nlanes = plain\nengines = sweep\n[./changing.so]\nisa = one\n"
)


def github_step(kerf, mode, run, shard=""):
    """The step's outputs, and what it adds to the job's summary."""
    files = {
        "GITHUB_OUTPUT": kerf.folder / "output",
        "GITHUB_STEP_SUMMARY": kerf.folder / "summary",
    }
    for path in files.values():
        path.write_text("")
    env = {**os.environ, **files, "PATH": f"{kerf.program.parent}:{os.environ['PATH']}"}
    env |= {"MODE": mode, "SHARD": shard, "GITHUB_RUN_ID": run, "GITHUB_SHA": f"commit{run}"}
    subprocess.run(
        [ROOT / "scripts" / "github-step"],
        cwd=kerf.folder,
        env=env,
        check=True,
        capture_output=True,
    )
    outputs = dict(line.split("=") for line in files["GITHUB_OUTPUT"].read_text().splitlines())
    return outputs, files["GITHUB_STEP_SUMMARY"].read_text()


def sharded_night(kerf, run, shards):
    """Moves folders as the action's cache and artifacts do."""
    arrived, cache = kerf.folder / "kerf-shards", kerf.folder / "cache"
    shutil.rmtree(arrived, ignore_errors=True)
    cache.mkdir(exist_ok=True)
    for shard in shards:
        shutil.copytree(cache, kerf.workspace, dirs_exist_ok=True)
        outputs, _ = github_step(kerf, "shard", run, shard)
        assert outputs["status"] == "0"
        shutil.move(kerf.workspace, arrived / f"kerf-shard-{outputs['shard']}")
    shutil.copytree(cache, kerf.workspace)
    outputs, summary = github_step(kerf, "merge", run)
    shutil.rmtree(cache)
    shutil.move(kerf.workspace, cache)
    return outputs["status"], summary.splitlines()[0]


def test_action_carries_the_history_and_judges_each_night(kerf):
    (kerf.folder / "kerf.ini").write_text(CONFIG)
    install(kerf, "tail:a tail:b")
    assert sharded_night(kerf, "1", ["1/2", "2/2"]) == ("1", "## kerf: 2 new")
    assert sharded_night(kerf, "2", ["1/2", "2/2"]) == ("0", "## kerf: nothing new, 2 known")
    status, headline = sharded_night(kerf, "3", ["2/2"])
    assert status == "3" and "shard 1 of 2 is missing" in headline
    shutil.move(kerf.folder / "cache", kerf.workspace)
    install(kerf, "tail:a tail:b tail:c")
    outputs, summary = github_step(kerf, "pull-request", "4")
    assert outputs["status"] == "1" and summary.startswith("## kerf: 1 new\n")
    assert (kerf.folder / outputs["reports"] / "report.html").exists()


@pytest.mark.full
def test_workflows_pass_actionlint():
    program = shutil.which("actionlint", path=f"{TOOLS}/actionlint/bin:{os.environ['PATH']}")
    if not program:
        pytest.skip("not run: actionlint is missing, and so is micromamba to install it")
    subprocess.run([program, *ROOT.glob(".github/workflows/*.yml")], cwd=ROOT, check=True)


@pytest.mark.full
def test_action_passes_its_schema():
    check = [
        TOOLS / "python" / "bin" / "check-jsonschema",
        "--builtin-schema",
        "vendor.github-actions",
    ]
    subprocess.run([*check, ROOT / "action.yml"], check=True)


@pytest.mark.full
def test_sarif_is_read_by_sarif_tools_and_passes_sarif_pydantic(kerf):
    night(kerf, "shouts:a tail:b", status=1)
    (kerf.folder / "kerf-accepted.txt").write_text(f"{kerf.findings()[0]['id']} known")
    night(kerf, "shouts:a tail:b tail:c", "--shard", "1/1", status=1)
    path = kerf.workspace / "reports" / "report.sarif"
    programs = TOOLS / "python" / "bin"
    validate = (
        "import sys, sarif_pydantic; sarif_pydantic.Sarif.model_validate_json(sys.stdin.read())"
    )
    subprocess.run([programs / "python", "-c", validate], input=path.read_bytes(), check=True)
    summary = subprocess.check_output([programs / "sarif", "summary", path], text=True)
    assert "error: 1" in summary and "warning: 2" in summary


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [str(each.getsockname()[1]) for each in sockets]
    for each in sockets:
        each.close()
    return ports


@pytest.mark.full
def test_slurm_script_on_a_slurm_of_one_node(kerf):
    apart = ["unshare", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if subprocess.run([*apart, "true"], capture_output=True).returncode != 0:
        pytest.skip("not run: a Slurm of its own needs root, and leave to make namespaces")
    (kerf.folder / "kerf.ini").write_text(CONFIG)
    night(kerf, "tail:a", "--dir", "the history", status=1)
    install(kerf, "tail:b tail:c")
    cluster = [ROOT / "tests" / "fixtures" / "one-node-slurm", kerf.folder / "s", *free_ports(2)]
    jobs = subprocess.check_output(
        [*apart, *cluster, ROOT / "scripts" / "slurm-nightly", "4", "the history"],
        cwd=kerf.folder,
        env={**os.environ, "KERF": kerf.program},
        text=True,
        timeout=280,
    )
    exits = sorted(re.findall(r"JobName=(\S+) .* ExitCode=(\d+):0", jobs))
    assert exits == [("kerf", "0")] * 4 + [("kerf-merge", "1")]
    assert states(kerf, "the history") == {"a": "fixed", "b": "new", "c": "new"}
    runs = kerf.rows("SELECT shards, status FROM runs ORDER BY id", "the history")
    assert runs == [{"shards": 1, "status": "finished"}, {"shards": 4, "status": "finished"}]
