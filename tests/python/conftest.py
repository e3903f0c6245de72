"""These tests import kerf, so the fixture for its command has another name here."""

import sys

import pytest


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def kerf_command(kerf, monkeypatch):
    monkeypatch.setenv("KERF_PYTHON", sys.executable)
    return kerf
