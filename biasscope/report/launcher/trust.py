"""Whether a report is the user's own, and what repeating someone else's would do."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from biasscope.io import signatures
from biasscope.models.actions import Action, actions_of, run_code
from biasscope.report.launcher import notebooks
from biasscope.report.launcher.parameters import declared, resolve
from biasscope.runs.results import MANIFEST

_SIGNED = ("notebook_source", "notebook_sha256", "parameters")


def signed(manifest: Mapping[str, Any]) -> dict[str, Any]:
    return {**manifest, "signature": signatures.sign([manifest[name] for name in _SIGNED])}


def is_own(folder: Path, manifest: Mapping[str, Any]) -> bool:
    if "signature" in manifest:
        return signatures.is_own([manifest.get(name) for name in _SIGNED], manifest["signature"])
    return _written_here(folder / MANIFEST, manifest.get("finished") or manifest.get("started"))


def actions(folder: Path, notebook: str, inherited: Mapping[str, Any]) -> list[Action]:
    """What the parameters that come from the report in `folder` would do."""
    # As the notebook gets them, since a list or a mapping may be written as JSON text.
    values = resolve(declared(notebooks.read(notebooks.find(notebook))), inherited)
    found = actions_of({name: values[name] for name in inherited})
    # A kernel imports from the current folder first.
    if Path.cwd().is_relative_to(folder.resolve()):
        found += map(run_code, sorted(Path.cwd().rglob("*.py*")))
    return found


def _written_here(path: Path, when: Any) -> bool:
    """For reports from before signatures: this user wrote the file at the moment that it records.

    Copying, unpacking or editing a file resets its ctime, and no archive can set that.
    """
    if os.name != "posix":  # Elsewhere, ctime is a creation time that an archive can carry.
        return False
    try:
        recorded = datetime.fromisoformat(when).timestamp()
    except (TypeError, ValueError):
        return False
    stat = path.lstat()
    return stat.st_uid == os.getuid() and -0.1 < stat.st_ctime - recorded < 2
