"""Tells kerf how to load the interpreter that runs this, if it has the package named first.

It prints four strings, each ended by a zero byte: nothing, a problem, the program and its library.
"""

import importlib.util
import os
import sys
import sysconfig


def shared_library() -> str:
    name = "libpython{}.so.1.0".format(sysconfig.get_config_var("LDVERSION"))  # noqa: UP032
    folders = [os.path.join(sys.base_prefix, "lib"), sysconfig.get_config_var("LIBDIR") or ""]
    folders.append(os.path.join(folders[0], sysconfig.get_config_var("MULTIARCH") or ""))
    paths = [os.path.join(folder, name) for folder in folders]
    return next(filter(os.path.exists, paths), "")


def problem() -> str:
    if sys.hexversion < 0x030B0000:
        return " is not Python 3.11 or later"
    if len(sys.argv) > 1 and not importlib.util.find_spec(sys.argv[1]):
        return " has no package " + sys.argv[1]
    if not shared_library():
        package = "libpython" + sysconfig.get_python_version()
        remedy = "install the package " + package + ", or use a Python built with --enable-shared"
        return " has no shared libpython; " + remedy
    return ""


if __name__ == "__main__":
    found = problem()
    answer = ["", found and sys.executable + found, sys.executable, shared_library(), ""]
    sys.stdout.flush()
    os.write(1, os.fsencode("\0".join(answer)))
