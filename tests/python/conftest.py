"""These tests import kerf, so the fixture for its command has another name here."""

import os
import sys

import pytest

# Their kernels are for the CPU. tests/gpu/test_checks_on_gpu.py has those for a GPU.
os.environ["CUDA_VISIBLE_DEVICES"] = "-1"


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def kerf_command(kerf, monkeypatch):
    monkeypatch.setenv("KERF_PYTHON", sys.executable)
    return kerf
