"""A Python target's version covers what its file imports."""

import json
import shutil
import sys

import pytest

KERNEL = """\
import importlib
import kerf
{top}

@kerf.kernel("copy", arrays="dlpack")
def copy(x):
    {inside}
"""


@pytest.fixture(autouse=True)
def site(kerf, monkeypatch):
    monkeypatch.setenv("KERF_PYTHON", sys.executable)
    monkeypatch.setenv("PYTHONPATH", str(kerf.folder / "site-packages"))


def write(kerf, files):
    for name, text in files.items():
        (kerf.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (kerf.folder / name).write_text(text)


def version(kerf, file="project/mine.py"):
    listed = kerf("list", "targets", "--json", "--target", file)
    [target] = json.loads(listed.stdout)
    assert target["available"], target
    return target["version"]


def install(kerf, name, number, requires=""):
    info = f"site-packages/{name}.dist-info"
    metadata = f"Name: {name}\nVersion: {number}\n" + f"Requires-Dist: {requires}\n" * bool(
        requires
    )
    write(kerf, {f"{info}/METADATA": metadata, f"{info}/RECORD": f"{name}/__init__.py,,\n"})
    write(kerf, {f"site-packages/{name}/__init__.py": ""})


@pytest.mark.parametrize(
    "top, inside, changed",
    [
        ("import helper", "pass", "helper.py"),
        ("importlib.import_module('hel' + 'per')", "pass", "helper.py"),
        ("", "import helper", "helper.py"),
        ("", "importlib.import_module('helper')", "helper.py"),
        ("", "import helper", "deep.py"),
        ("", "from tiles import wide", "tiles/wide.py"),
        ("", "import tiles.wide", "tiles/__init__.py"),
        ("", "from tiles.wide import f", "tiles/narrow.py"),
        ("", "from space.inner.leaf import f", "space/inner/leaf.py"),
        ("", "import native", "native.so"),
        ("", "import broken, absent", "broken.py"),
        ("", "import egg", "egg.py"),
    ],
)
def test_local_module_counts_by_content(kerf, top, inside, changed):
    files = {
        "mine.py": KERNEL.format(top=top, inside=inside),
        "helper.py": "def f():\n    import deep, helper\n",
        "deep.py": "",
        "tiles/__init__.py": "raise OSError('a lazy import ran early')\n",
        "tiles/wide.py": "def f():\n    from . import narrow\n",
        "tiles/narrow.py": "",
        "space/inner/leaf.py": "",
        "native.so": "",
        "broken.py": "def (\n",
        "egg.py": "",
        "egg.egg-info/PKG-INFO": "Name: egg\nVersion: 1\n",
        "egg.egg-info/top_level.txt": "egg\n",
    }
    write(kerf, {f"project/{name}": text for name, text in files.items()})
    before = version(kerf)
    write(kerf, {f"project/{changed}": files[changed] + "LIMIT = 2\n"})
    assert version(kerf) != before


@pytest.mark.parametrize("top, inside", [("import fast", "pass"), ("", "from fast import f")])
@pytest.mark.parametrize("upgraded", ["fast", "base"])
def test_installed_package_counts_by_version(kerf, top, inside, upgraded):
    write(kerf, {"project/mine.py": KERNEL.format(top=top, inside=inside)})
    install(kerf, "fast", "1.0", requires="base>=1")
    install(kerf, "base", "1.0", requires="fast")
    before = version(kerf)
    install(kerf, upgraded, "1.1", requires="base>=1")
    assert version(kerf) != before


def test_what_is_not_imported_and_the_place_of_the_project_do_not_count(kerf):
    source = KERNEL.format(top="import json, fast", inside="import helper")
    write(kerf, {"project/mine.py": source, "project/helper.py": ""})
    install(kerf, "fast", "1.0")
    before = version(kerf)
    write(kerf, {"project/other.py": "LIMIT = 2\n"})
    install(kerf, "other_package", "1.0")
    shutil.copytree(kerf.folder / "project", kerf.folder / "copy")
    assert version(kerf) == version(kerf, "copy/mine.py") == before
