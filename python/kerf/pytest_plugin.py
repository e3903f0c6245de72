"""pytest loads this by itself."""

from typing import Any

from kerf.checking.preparation import prepare_for


def pytest_collectstart(collector: Any) -> None:
    if path := getattr(collector, "path", None):
        prepare_for(path, collector.config.rootpath)
