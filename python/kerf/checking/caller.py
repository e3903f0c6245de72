"""Finds the test or script that calls `kerf.check`, so that a worker can run it again."""

import marshal
import os
import re
import sys
import sysconfig
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from kerf.checking.errors import CheckError

LONGEST_NAME = 48


@dataclass
class Caller:
    path: Path
    test: str | None  # pytest's id, without the file
    options: list[str]  # for pytest, or the script's own arguments
    module: str = "__main__"  # the script's name for itself
    package: str | None = None  # that it imports from, with `python -m`
    # How each of its checks has ended so far, by name.
    outcomes: dict[str, Any] = field(default_factory=dict)


latest: tuple[FrameType, Caller] | None = None


def is_installed(file: str) -> bool:
    return "-packages/" in file or file.startswith(sysconfig.get_path("stdlib"))


def of_test(item: Any) -> Caller:
    config = item.config
    options = ["--rootdir", str(config.rootpath), "--import-mode", config.getoption("importmode")]
    options += ["-c", str(config.inipath)] if config.inipath else []
    return Caller(Path(item.path), item.nodeid.partition("::")[2], options)


def find_frame() -> tuple[FrameType, Any]:
    """That of the running test and its item, or else the script's and None."""
    script = None
    frame: FrameType | None = sys._getframe()
    while frame:
        code = frame.f_code
        if code.co_name == "runtestprotocol" and "item" in frame.f_locals:
            return frame, frame.f_locals["item"]
        file = code.co_filename
        is_command = (
            file in ("<string>", "<stdin>") and not frame.f_back and not hasattr(sys, "ps1")
        )
        if code.co_name == "<module>" and (
            is_command or (os.path.isfile(file) and not is_installed(file))
        ):
            script = frame
        frame = frame.f_back
    if not script:
        raise CheckError(
            "kerf.check runs its caller's file again in another process; "
            "call it from a pytest test or a script, not from a prompt or a notebook"
        )
    return script, None


def saved_command(code: CodeType, folder: Path) -> Path:
    """A file that does what `python -c` or a script on standard input does."""
    data = marshal.dumps(code)
    path = folder / "commands" / f"command_{zlib.crc32(data):08x}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"import marshal\n\nexec(marshal.loads({data!r}))  # it calls kerf.check\n")
    return path


def of_script(frame: FrameType, folder: Path) -> Caller:
    file, space = frame.f_code.co_filename, frame.f_globals
    path = saved_command(frame.f_code, folder) if file.startswith("<") else Path(file)
    return Caller(path.absolute(), None, sys.argv[1:], space["__name__"], space.get("__package__"))


def find(folder: Path) -> Caller:
    """`folder` is the workspace."""
    global latest
    frame, item = find_frame()
    if not latest or latest[0] is not frame:
        latest = frame, of_test(item) if item else of_script(frame, folder)
    return latest[1]


def fitted(text: str, most: int = LONGEST_NAME) -> str:
    """A name that is too long, or has lost more than punctuation, ends with a hash of the whole."""
    name = re.sub(r"[^\w.-]+", "-", text, flags=re.ASCII).strip("-.") or "check"
    whole = len(name) <= most and re.fullmatch(r"[\w.\[\]-]*", text, re.ASCII)
    return name if whole else f"{name[: most - 9]}-{zlib.crc32(text.encode(errors='replace')):08x}"


def name_for(caller: Caller, kernel: Any, given: str | None) -> str:
    """The test's, or in a script the kernel's. Each further check of that name gets a number."""
    own = getattr(getattr(kernel, "func", kernel), "__name__", type(kernel).__name__)
    test = re.sub(r"(^|::)test_?(?=\w)", r"\1", caller.test or "").replace("::", ".")
    first = name = fitted(given or test or own.strip("<>"))
    while name in caller.outcomes:
        name = f"{first}.{int(name.removeprefix(first)[1:] or 1) + 1}"
    return name
