"""Dated folders. One is named as a finished report only once it is one."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from pathlib import Path

from biasscope.core import InputError

UNFINISHED = "_UNFINISHED"
FAILED = "_FAILED"


def reserve(reports: Path, notebook: str) -> Path:
    """Create a new `<date>_<time>_<notebook>_UNFINISHED`, which no other run can also get."""
    name = re.sub(r"[^\w.-]+", "-", notebook)
    moment = datetime.now()
    try:
        reports.mkdir(parents=True, exist_ok=True)
        while not (folder := _claim(reports, f"{moment:%Y-%m-%d_%H%M%S}_{name}")):
            moment += timedelta(seconds=1)
    except OSError as error:
        raise InputError(
            f"Reports cannot be written to {reports}: {error.strerror}. "
            "Choose another folder with --reports."
        ) from None
    return folder


def final_name(folder: Path) -> str:
    return folder.name.removesuffix(UNFINISHED)


def close(folder: Path, *, failed: bool) -> Path:
    return folder.rename(folder.with_name(final_name(folder) + (FAILED if failed else "")))


def _claim(reports: Path, name: str) -> Path | None:
    folder = reports / (name + UNFINISHED)
    try:
        folder.mkdir()
    except FileExistsError:
        return None
    # Checked after the claim, since a run that held this name may have just finished.
    if (reports / name).exists() or (reports / (name + FAILED)).exists():
        folder.rmdir()
        return None
    return folder
