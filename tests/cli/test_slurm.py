"""scripts/slurm-nightly. The quick tests start its jobs as Slurm would, from what it gave to a
stand-in for sbatch. The full ones use a real Slurm."""

import getopt
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest
from nights import ROOT, install, night, states

SCRIPT = ROOT / "scripts" / "slurm-nightly"
HISTORY = "the history"
CONFIG = "seed = 1\njobs = 1\nlanes = plain\nengines = sweep\n[./changing.so]\nisa = one\n"
QUICK, ENDLESS = ("--cases", "200"), ("--time", "1h")

SBATCH = f"""#!{sys.executable}
import json, os, sys
with open(os.environ["QUEUE"], "a+") as queue:
    print(json.dumps(sys.argv[1:]), file=queue)
    queue.seek(0)
    print(len(queue.readlines()))
"""


class Slurm:
    """kerf's folder is the shared file system, and `node` a node's own disk."""

    def __init__(self, kerf, node):
        self.kerf, self.node = kerf, node
        (node / "bin").mkdir()
        (node / "tmp").mkdir()
        self.program("sbatch", SBATCH)
        self.program("kerf", '#!/bin/sh\nprintf "%s\\n" "$@" >>"$WORDS"\nexec "$PROGRAM" "$@"\n')
        self.env = {**os.environ, "PATH": f"{node}/bin:{os.environ['PATH']}", "KERF": "kerf"}
        self.env |= {"QUEUE": node / "queue", "WORDS": node / "words", "PROGRAM": kerf.program}
        self.env["TMPDIR"] = node / "tmp"

    def program(self, name, text):
        (self.node / "bin" / name).write_text(text)
        (self.node / "bin" / name).chmod(0o755)

    def submit(self, shards, *flags, history=HISTORY):
        """The job array and the merge."""
        command = [SCRIPT, str(shards), history, *flags]
        subprocess.run(command, cwd=self.kerf.folder, env=self.env, check=True)
        names = [
            "parsable",
            "job-name=",
            "array=",
            "cpus-per-task=",
            "output=",
            "dependency=",
            "signal=",
        ]
        jobs = []
        for number, line in enumerate((self.node / "queue").read_text().splitlines(), 1):
            options, command = getopt.getopt(json.loads(line), "", names)
            jobs.append({**dict(options), "id": str(number), "command": command})
        return jobs[-2:]

    def start(self, job, index=1):
        env = self.env | {"SLURM_ARRAY_JOB_ID": job["id"], "SLURM_ARRAY_TASK_ID": str(index)}
        return subprocess.Popen(job["command"], cwd=self.kerf.folder, env=env, process_group=0)

    def run(self, job, index=1):
        return self.start(job, index).wait(timeout=280)


@pytest.fixture
def slurm(kerf, tmp_path_factory):
    (kerf.folder / "kerf.ini").write_text(CONFIG)
    return Slurm(kerf, tmp_path_factory.mktemp("node"))


@pytest.mark.parametrize("warned", [True, False], ids=["ahead-of-the-limit", "at-the-limit"])
def test_shard_that_runs_out_of_time_keeps_its_work(kerf, slurm, warned):
    install(kerf, "tail:a")
    array, merge = slurm.submit(1, *ENDLESS)
    shard = slurm.start(array)
    try:
        while not list(slurm.node.glob("tmp/**/findings/*.json")):
            assert shard.poll() is None
            time.sleep(0.05)
        # The warning goes to the script alone. At the limit, every process gets the signal.
        (os.kill if warned else os.killpg)(shard.pid, signal.SIGTERM)
        assert shard.wait(timeout=280) == 3
    finally:
        subprocess.run(["kill", "-KILL", "--", f"-{shard.pid}"], capture_output=True)
    assert array["--signal"] == "B:TERM@120"
    assert slurm.run(merge) == 3
    assert states(kerf, HISTORY) == {"a": "new"}
    assert kerf.rows("SELECT status FROM runs", HISTORY) == [{"status": "interrupted"}]
    assert list((slurm.node / "tmp").iterdir()) == []


def test_no_database_is_opened_on_the_shared_file_system(kerf, slurm):
    night(kerf, "tail:a", "--dir", HISTORY, status=1)
    (kerf.folder / HISTORY / "notes.txt").write_text("mine")
    install(kerf, "tail:b")
    array, merge = slurm.submit(2, *QUICK)
    assert [slurm.run(array, 1), slurm.run(array, 2), slurm.run(merge)] == [0, 0, 1]
    assert HISTORY not in (slurm.node / "words").read_text()
    assert os.listdir(kerf.folder / HISTORY / "db") == ["kerf.sqlite"]
    assert states(kerf, HISTORY) == {"a": "fixed", "b": "new"}
    assert "1 new, 1 fixed" in (kerf.folder / HISTORY / "reports" / "report.txt").read_text()
    assert (kerf.folder / HISTORY / "notes.txt").read_text() == "mine"


def test_merges_into_one_history_take_turns(slurm):
    (array, first), (_, second) = slurm.submit(1), slurm.submit(1, history=f"./{HISTORY}/")
    _, other = slurm.submit(1, history="another")
    assert first["--dependency"] == f"afterany:{array['id']},singleton"
    assert first["--job-name"] == second["--job-name"] != other["--job-name"]


def test_merge_judges_its_own_night(kerf, slurm):
    (early, early_merge), (late, late_merge) = slurm.submit(1, *QUICK), slurm.submit(1, *QUICK)
    install(kerf, "tail:a")
    assert slurm.run(early) == 0
    install(kerf)
    assert [slurm.run(late), slurm.run(late_merge), slurm.run(early_merge)] == [0, 0, 1]
    assert len(kerf.rows("SELECT id FROM runs", HISTORY)) == 2


def test_merge_that_is_killed_at_any_rename_loses_nothing(kerf, slurm):
    night(kerf, "tail:a", "--dir", HISTORY, status=1)
    install(kerf, "tail:a tail:b")
    array, merge = slurm.submit(1, *QUICK)
    assert slurm.run(array) == 0
    before = slurm.node / "before"
    shutil.copytree(kerf.folder, before)
    slurm.program(
        "mv",
        f"""#!/bin/sh
        echo >>"$COUNT"
        [ "$(wc -l <"$COUNT")" != "$FATAL" ] || {{ kill -KILL $PPID; exit; }}
        exec {shutil.which("mv")} "$@" """,
    )
    for fatal in range(1, 100):
        shutil.rmtree(kerf.folder)
        shutil.copytree(before, kerf.folder)
        slurm.env |= {"COUNT": slurm.node / f"count{fatal}", "FATAL": str(fatal)}
        if slurm.run(merge) != -signal.SIGKILL:
            break
        assert set(states(kerf, HISTORY)) in ({"a"}, {"a", "b"})
        assert slurm.run(merge) == 1
        assert states(kerf, HISTORY) == {"a": "still-failing", "b": "new"}
        assert len(os.listdir(kerf.folder / HISTORY / "findings")) == 2
        assert set(os.listdir(kerf.folder / HISTORY)) == set(os.listdir(before / HISTORY))
    assert fatal > 1


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [str(each.getsockname()[1]) for each in sockets]
    for each in sockets:
        each.close()
    return ports


def on_real_slurm(kerf, *arguments, **variables):
    """Each job's name, without any number, and its exit code."""
    apart = ["unshare", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if subprocess.run([*apart, "true"], capture_output=True).returncode != 0:
        pytest.skip("not run: a Slurm of its own needs root, and leave to make namespaces")
    (kerf.folder / "kerf.ini").write_text(CONFIG)
    cluster = [ROOT / "tests" / "fixtures" / "one-node-slurm", kerf.folder / "s", *free_ports(2)]
    jobs = subprocess.check_output(
        [*apart, *cluster, SCRIPT, *arguments],
        cwd=kerf.folder,
        env={**os.environ, "KERF": kerf.program, **variables},
        text=True,
        timeout=280,
    )
    return sorted(re.findall(r"JobName=(kerf|kerf-merge)(?:-\d+)? .* ExitCode=(\d+):0", jobs))


@pytest.mark.full
def test_night_on_a_slurm_of_one_node(kerf):
    night(kerf, "tail:a", "--dir", HISTORY, status=1)
    install(kerf, "tail:b tail:c")
    assert on_real_slurm(kerf, "4", HISTORY, *QUICK) == [("kerf", "0")] * 4 + [("kerf-merge", "1")]
    assert states(kerf, HISTORY) == {"a": "fixed", "b": "new", "c": "new"}
    runs = kerf.rows("SELECT shards, status FROM runs ORDER BY id", HISTORY)
    assert runs == [{"shards": 1, "status": "finished"}, {"shards": 4, "status": "finished"}]


@pytest.mark.full
def test_time_limit_on_a_slurm_of_one_node(kerf):
    install(kerf, "tail:a")
    exits = on_real_slurm(kerf, "1", HISTORY, *ENDLESS, SBATCH_TIMELIMIT="2", GRACE="45")
    assert exits == [("kerf", "3"), ("kerf-merge", "3")]
    assert states(kerf, HISTORY) == {"a": "new"}
