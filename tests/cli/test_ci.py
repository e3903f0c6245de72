"""The GitHub action, and the workflows that use it."""

import os
import re
import shutil
import subprocess
import time

import pytest
from conftest import Kerf
from github import GitHub, Job, read_yaml
from nights import ROOT, install

TOOLS = ROOT / "build" / "ci-tools"
WORKFLOW = ".github/workflows/kerf.yml"
PERMISSIONS = {"contents": "read", "actions": "read"}
QUICK = "cases = 200\nseed = 1\njobs = 1\n"
COMMON = f"{QUICK}lanes = plain\nengines = sweep\nisa = one\n"
CONFIG = f"{COMMON}[./changing.so]\n"


@pytest.fixture
def github(kerf, tmp_path_factory):
    """The repository is kerf's folder."""
    return GitHub(tmp_path_factory.mktemp("github"), kerf.folder)


def steps(**inputs):
    given = {name.replace("_", "-"): value for name, value in inputs.items()}
    return [{"uses": "actions/checkout"}, {"uses": "OWNER/kerf", "with": given}]


def play(github, **inputs):
    return Job(github, PERMISSIONS).play(steps(**inputs))


def revisions(job):
    """Those of the runs in the history that the job has ended with."""
    return [row["revision"] for row in Kerf(job.workspace).rows("SELECT * FROM runs ORDER BY id")]


def commits(*jobs):
    return [job.env["GITHUB_SHA"] for job in jobs]


def start_project(kerf):
    """Its workflow as it stands. Only the amount of fuzzing is cut."""
    kerf("init", ".")
    config = kerf.folder / "kerf.ini"
    config.write_text(QUICK + config.read_text())
    return read_yaml((kerf.folder / WORKFLOW).read_text())


def break_kernel(kerf):
    source = kerf.folder / "kernel.c"
    right, wrong = re.search("change `(.*)` to `(.*)`", source.read_text()).groups()
    source.write_text(source.read_text().replace(right, wrong))


def test_workflow_of_a_new_project_is_green_until_its_kernel_is_broken(kerf, github):
    workflow = start_project(kerf)
    first = github.play(workflow, event="push")
    assert first.green, first.log
    targets = Kerf(first.workspace).rows("SELECT DISTINCT target FROM libraries")
    assert targets == [{"target": "kernel"}]
    break_kernel(kerf)
    proposed = github.play(workflow, event="pull_request", branch="change")
    assert not proposed.green and "my_axpy" in proposed.summary.replace("\\", ""), proposed.log
    second = github.play(workflow)
    assert not second.green and "my_axpy" in second.summary.replace("\\", ""), second.log
    assert revisions(second) == commits(first, second)


def test_workflow_of_a_new_project_clones_kerf_if_it_is_told_where(kerf, github):
    workflow = start_project(kerf)
    origin = github.new_folder()
    subprocess.run(["tar", "-xf", kerf.folder / ".github/kerf.tar.gz"], cwd=origin, check=True)
    (kerf.folder / ".github/kerf.tar.gz").unlink()
    git = ["git", "-C", origin, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "kerf"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    github.variables["KERF_GIT_URL"] = str(origin)
    job = github.play(workflow)
    assert job.green and revisions(job) == commits(job), job.log


@pytest.mark.full
def test_workflow_of_a_new_project_builds_the_kerf_that_it_came_with(kerf, github):
    github.builds_kerf = True
    job = github.play(start_project(kerf))
    assert job.green and revisions(job) == commits(job), job.log
    archive = ".github/kerf.tar.gz"
    again = job.workspace / ".kerf/build/lib/kerf/starter" / archive
    assert again.read_bytes() == (kerf.folder / archive).read_bytes()


def test_job_in_the_manual_fuzzes_what_it_builds(kerf, github):
    page = (ROOT / "docs" / "ci.md").read_text()
    workflow = read_yaml(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    shutil.copy(ROOT / "examples/starter/kernel.c", kerf.folder)
    (kerf.folder / "kerf.ini").write_text(QUICK)
    break_kernel(kerf)
    job = github.play(workflow)
    assert not job.green
    assert {finding["target"] for finding in Kerf(job.workspace).findings()} == {"kernel"}


@pytest.mark.parametrize("config", [None, f"{QUICK}# [./mine.so]\n[accepted]\n41b13ee1 = why\n"])
def test_build_whose_result_nothing_names_is_refused(kerf, github, config):
    if config:
        (kerf.folder / "kerf.ini").write_text(config)
    job = play(github, build="touch mine.so", time="1")
    assert not job.green and "nothing names a target" in job.log
    assert github.caches == github.artifacts == []


@pytest.mark.parametrize(
    "config, inputs",
    [
        (COMMON, {"targets": "\n ./my $(touch ran).so,\n"}),
        (COMMON, {"arguments": "--max-dim 64\n--target './my $(touch ran).so'"}),
        (f"{COMMON}Targets = ./my $(touch ran).so\n", {}),
        (f"{COMMON}  [./my $(touch ran).so]\r\n", {"config": "other.ini"}),
        (f"{COMMON}[./my $(touch ran).so]\n", {"arguments": "--config other.ini"}),
    ],
    ids=["input", "arguments", "key", "section", "config-in-arguments"],
)
def test_target_is_named_in_any_way_and_stays_text(kerf, github, config, inputs):
    name = "other.ini" if "other.ini" in str(inputs) else "kerf.ini"
    (kerf.folder / name).write_text(config, encoding="utf-16")
    install(kerf, name="my $(touch ran).so")
    job = play(github, build="true", **inputs)
    assert job.green, job.log
    targets = Kerf(job.workspace).rows("SELECT DISTINCT target FROM libraries")
    assert targets == [{"target": "changing"}] and not (job.workspace / "ran").exists()


def test_open_quote_in_the_arguments_is_refused(github):
    job = play(github, arguments="--time 1 --target 'simd")
    assert not job.green and "not closed" in job.log


def test_history_outlasts_the_cache(kerf, github):
    (kerf.folder / "kerf.ini").write_text(CONFIG)
    install(kerf)
    first, second = play(github), play(github)
    assert first.green and second.green, first.log + second.log
    for event in ({"branch": "other"}, {"fork": True}, {}):
        github.caches.clear()
        assert Job(github, PERMISSIONS, **event).play(steps()).green
    for artifact in github.artifacts[-2:]:
        artifact["expired"] = True
    github.caches.clear()
    third = play(github)
    assert third.green and revisions(third) == commits(first, second, third), third.log


def test_history_that_cannot_be_fetched_is_not_replaced(kerf, github):
    (kerf.folder / "kerf.ini").write_text(CONFIG)
    install(kerf)
    job = Job(github, {"contents": "read"}).play(steps())
    assert not job.green and "actions: read" in job.log
    assert github.caches == github.artifacts == []


class CancelledJob(Job):
    """In a container, cancelling a step leaves what it has started running."""

    def wait(self, step, process):
        if step.get("id") == "run":
            while not list(self.workspace.glob("kerf-out/findings/*.json")):
                assert process.poll() is None
                time.sleep(0.05)
            process.kill()
        return super().wait(step, process)


def test_cancelled_night_keeps_its_work(kerf, github):
    (kerf.folder / "kerf.ini").write_text(CONFIG.replace("cases = 200", "time = 4m"))
    install(kerf, "tail:a")
    cancelled = CancelledJob(github, PERMISSIONS).play(steps())
    assert not cancelled.green and "1 new" in cancelled.summary
    github.caches.clear()
    (kerf.folder / "kerf.ini").write_text(CONFIG)
    install(kerf)
    after = play(github)
    assert revisions(after) == commits(cancelled, after)
    assert [finding["state"] for finding in Kerf(after.workspace).findings()] == ["fixed"]


def sharded_night(github, shards, **inputs):
    run = next(github.numbers)
    jobs = [
        Job(github, PERMISSIONS, run=run).play(steps(mode="shard", shard=shard, **inputs))
        for shard in shards
    ]
    return jobs, Job(github, PERMISSIONS, run=run).play(steps(mode="merge"))


def test_shards_carry_the_history_and_the_merge_judges_each_night(kerf, github):
    (kerf.folder / "kerf.ini").write_text(CONFIG)
    install(kerf, "tail:a tail:b")
    shards, merge = sharded_night(github, ["1/2", "2/2"])
    assert all(shard.green for shard in shards)
    assert not merge.green and merge.summary.startswith("## kerf: 2 new\n")
    install(kerf, "tail:a tail:b tail:c")
    proposed = Job(github, PERMISSIONS, event="pull_request").play(steps(mode="pull-request"))
    assert not proposed.green and proposed.summary.startswith("## kerf: 1 new\n")
    assert os.path.exists(f"{github.artifacts[-1]['folder']}/reports/report.html")
    install(kerf)
    _, merge = sharded_night(github, ["1/2", "2/2"])
    assert merge.green and "2 fixed" in merge.summary.splitlines()[0]
    _, merge = sharded_night(github, ["1/2"], time="soon")
    assert not merge.green and "no shard began" in merge.log and merge.summary == ""
    _, merge = sharded_night(github, ["2/2"])
    assert not merge.green and "shard 1 of 2 is missing" in merge.summary


def test_each_use_has_its_own_category_in_code_scanning(kerf, github):
    (kerf.folder / "kerf.ini").write_text(CONFIG)
    install(kerf, "tail:a")
    assert not play(github).green and github.scans == []
    assert not play(github, name="gpu|&", code_scanning="true").green
    [[run]] = [scan["runs"] for scan in github.scans]
    assert run["automationDetails"]["id"].split("/")[0] == "gpu--" and len(run["results"]) == 1


def test_recipes_agree_on_the_version_of_each_action():
    files = ["action.yml", "docs/ci.md", f"examples/starter/{WORKFLOW}"]
    texts = [(ROOT / name).read_text() for name in [*files, *ROOT.glob(".github/workflows/*")]]
    uses = set(re.findall(r"uses: ((?:actions|github)/[\w-]+)\S*@(\S+)", "".join(texts)))
    assert len(uses) == len(dict(uses)) > 0


@pytest.mark.full
def test_workflows_pass_actionlint():
    program = shutil.which("actionlint", path=f"{TOOLS}/actionlint/bin:{os.environ['PATH']}")
    if not program:
        pytest.skip("not run: actionlint is missing, and so is micromamba to install it")
    workflows = [*ROOT.glob(".github/workflows/*.yml"), ROOT / "examples/starter" / WORKFLOW]
    subprocess.run([program, *workflows], cwd=ROOT, check=True)


@pytest.mark.full
def test_action_passes_its_schema():
    check = [
        TOOLS / "python" / "bin" / "check-jsonschema",
        "--builtin-schema",
        "vendor.github-actions",
    ]
    subprocess.run([*check, ROOT / "action.yml"], check=True)
