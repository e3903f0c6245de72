"""What each released version stored still opens whole. Never write these folders anew."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

FOLDERS = sorted((Path(__file__).parents[1] / "fixtures").glob("workspace-*"))


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def old(kerf, request):
    """Puts it in place. Gives the rows that its version showed for each view."""
    shutil.copytree(request.param, kerf.workspace)
    with closing(sqlite3.connect(kerf.workspace / "db" / "kerf.sqlite")) as db:
        db.executescript((kerf.workspace / "db" / "kerf.sql").read_text())
    return json.loads((kerf.workspace / "views.json").read_text())


def test_views_and_reports_hold_all_that_they_held(kerf, old):
    kerf("merge", kerf.workspace, "--dir", "merged")
    for workspace in (kerf.workspace, "merged"):
        for view, rows in old.items():
            sql = f"SELECT {', '.join(rows[0])} FROM {view}"
            now = json.loads(kerf("query", sql, "--json", "--dir", workspace).stdout)
            assert sorted(map(str, now)) == sorted(map(str, rows))
    for form in ("text", "json", "html", "junit", "sarif"):
        report = kerf("report", "--format", form).stdout
        assert all(row["id"] in report for row in old["findings"])


def test_findings_still_fail_under_their_ids_and_the_corpus_still_runs(kerf, old):
    targets = {row["target"] for row in old["findings"]}
    kerf("run", *(f"--target={name}" for name in targets), "--cases", 100, "--max-dim", 2, status=1)
    states = {row["id"]: row["state"] for row in kerf.findings()}
    assert states == {row["id"]: "still-failing" for row in old["findings"]}
    for name in states:
        kerf("replay", kerf.workspace / "findings" / f"{name}.json", status=1)
    cases = list(kerf.workspace.glob("corpus/*/*/*"))
    assert cases
    for path in cases:
        assert "passes" in kerf("replay", path).stdout


@pytest.mark.full
def test_a_new_workspace_gives_the_same_ids(kerf, old):
    targets = {row["target"] for row in old["findings"]}
    kerf(
        "run",
        *(f"--target={name}" for name in targets),
        "--cases",
        12_000,
        "--dir",
        "new",
        status=1,
    )
    assert {row["id"] for row in kerf.findings("new")} == {row["id"] for row in old["findings"]}


def test_ids_that_were_accepted_stay_accepted_and_the_rest_fail_each_night(kerf, old):
    targets = [f"--target={name}" for name in {row["target"] for row in old["findings"]}]
    night = ["nightly", *targets, "--cases", 600, "--engine", "sweep", "--seed"]
    first, *rest = (row["id"] for row in old["findings"])
    (kerf.folder / "kerf-accepted.txt").write_text("".join(f"{name} known\n" for name in rest))
    kerf(*night, 1, status=1)
    assert [row["id"] for row in kerf.findings() if not row["accepted"]] == [first]
    kerf("accept", "--all", "--because", "known before the upgrade")
    kerf(*night, 2, status=0)
