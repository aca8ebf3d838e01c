"""Hands a file to the browser, for users whose kernel runs on another machine."""

from __future__ import annotations

from pathlib import Path

import anywidget

from biasscope.ui.base import asset


class Download(anywidget.AnyWidget):
    """Invisible. Put one in a panel, and call `offer`."""

    _esm = asset("download.js")

    def __init__(self) -> None:
        super().__init__(layout={"display": "none"})

    def offer(self, path: Path) -> None:
        self.send({"name": path.name}, [path.read_bytes()])
