"""Import paths of earlier releases. Each gives the very module that has taken its place."""

from __future__ import annotations

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "evaluation": "runs.evaluation",
    "keys": "io.keys",
    "notebook": "report.notebook",
    "paths": "io.paths",
    "reports": "report.launcher",
    "results": "runs.results",
    "sentences": "text",
    "suites": "studies",
    "swaps": "designs.swaps",
    "tables": "io.tables",
    "views": "report.views",
}


def _present_name(name: str) -> str | None:
    package, *parts = name.split(".")
    if package != "biasscope" or not parts or parts[0] not in MOVED:
        return None
    return ".".join([package, MOVED[parts[0]], *parts[1:]])


class ReleasedPaths:
    """A finder and loader for `sys.meta_path`."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if _present_name(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(str(_present_name(module.__name__)))
