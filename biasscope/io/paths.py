"""Where bundled files and the user's cache are."""

from __future__ import annotations

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parents[1]


def _bundled(folder: str) -> Path:
    # A wheel carries the folder inside the package; a checkout keeps it beside the package.
    installed = _PACKAGE / "_bundled" / folder
    return installed if installed.is_dir() else _PACKAGE.parent / folder


def data_path(*parts: str) -> Path:
    """A file that the project wrote: a probe set, a lexicon, the detector's weights."""
    return _bundled("data").joinpath(*parts)


def notebook_path(*parts: str) -> Path:
    return _bundled("notebooks").joinpath(*parts)


def cache_path(*parts: str) -> Path:
    """A place for replies and downloads. The caller creates it."""
    chosen = os.environ.get("BIASSCOPE_CACHE")
    root = Path(chosen).expanduser() if chosen else user_cache_path("biasscope", appauthor=False)
    return root.joinpath(*parts)
