"""pytest loads this by itself."""

import sys
from typing import Any

from kerf.checking.preparation import prepare_for


def pytest_collectstart(collector: Any) -> None:
    if path := getattr(collector, "path", None):
        prepare_for(path, collector.config.rootpath)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    front = sys.modules.get("kerf.checking.front")
    for name, passed in front.passes if front and terminalreporter.verbosity >= 0 else []:
        declined = f", {passed.declined:,} declined" * (passed.declined > 0)
        terminalreporter.write_line(f"kerf: {name} passed {passed.cases:,} cases{declined}")
