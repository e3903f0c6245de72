"""No command's -o overwrites a database."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from conftest import Kerf
from nights import ROOT, night

DATABASE = "kerf-out/db/kerf.sqlite"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    kerf = Kerf(tmp_path_factory.mktemp("output"))
    night(kerf, "tail:a", status=1)
    return kerf


@pytest.fixture
def kerf(original, tmp_path):
    shutil.copytree(original.folder, tmp_path, dirs_exist_ok=True)
    return Kerf(tmp_path)


def check_refused(kerf, *arguments):
    before = kerf.findings()
    assert "would overwrite a database" in kerf(*arguments, status=2).stderr
    assert kerf.findings() == before


@pytest.mark.parametrize("command", ["report", "show", "query", "minimize", "repro", "build"])
def test_every_command_spares_the_database(kerf, command):
    operands = {
        "report": [],
        "query": ["SELECT 1"],
        "build": [ROOT / "examples" / "starter" / "kernel.c"],
    }.get(command, [kerf.findings()[0]["id"]])
    check_refused(kerf, command, *operands, "-o", DATABASE)


@pytest.mark.parametrize("suffix", ["", "-wal", "-shm", "-journal"])
def test_database_and_its_side_files_are_spared_through_links(kerf, suffix):
    (kerf.folder / "folder").symlink_to("kerf-out/db")
    (kerf.folder / "kerf-out" / "second").symlink_to(f"db/kerf.sqlite{suffix}")
    (kerf.folder / "first").symlink_to(kerf.folder / "kerf-out" / "second")
    for path in (f"{DATABASE}{suffix}", f"folder/../db/kerf.sqlite{suffix}", "first"):
        check_refused(kerf, "report", "-o", path)


@pytest.mark.parametrize("suffix", ["", "-wal"])
def test_hard_link_to_a_database_in_use_is_spared(kerf, suffix):
    with closing(sqlite3.connect(kerf.folder / DATABASE)) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")
        os.link(kerf.folder / f"{DATABASE}{suffix}", kerf.folder / "linked")
        check_refused(kerf, "report", "-o", "linked")


def test_any_other_database_is_spared(kerf):
    other = shutil.copy(kerf.folder / DATABASE, kerf.folder / "other")
    before = other.read_bytes()
    check_refused(kerf, "report", "-o", "other")
    check_refused(kerf, "report", "-o", "other-wal")
    assert other.read_bytes() == before and not (kerf.folder / "other-wal").exists()


def test_other_files_are_written(kerf):
    (kerf.folder / "old").write_text("SQLite is in this text")
    for path in ("old", "old-wal", "kerf.sqlite", "kerf-out/db/report"):
        kerf("report", "-o", path)
        assert "1 new" in (kerf.folder / path).read_text()
    assert "1 new" in kerf("report", "-o", "/dev/stdout").stdout
