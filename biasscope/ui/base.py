"""What every panel is built on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, Literal, TypeVar

import ipywidgets as w

from biasscope.report.views.style import ROOT_CLASSES, STYLE
from biasscope.report.views.text import note
from biasscope.ui.chat.analyst import error_line

W = TypeVar("W", bound=w.DOMWidget)


def asset(name: str) -> str:
    return files("biasscope.ui").joinpath(name).read_text(encoding="utf-8")


def styled(widget: W, *classes: str) -> W:
    for name in classes:
        widget.add_class(name)
    return widget


def show(widget: w.DOMWidget, visible: object) -> None:
    widget.layout.display = None if visible else "none"


def button(text: str, action: Callable[[], object], **options: Any) -> w.Button:
    made = w.Button(description=text, **options)
    made.on_click(lambda _: action())
    return made


class Panel(w.VBox):
    """A column of widgets that carries the project's stylesheets."""

    def __init__(self, children: Iterable[w.Widget] = ()) -> None:
        sheets = w.HTML(f"{STYLE}<style>{asset('panel.css')}</style>", layout={"display": "none"})
        super().__init__([sheets, *children])
        styled(self, *ROOT_CLASSES.split(), "bs-panel")

    def __repr__(self) -> str:
        # The default spells out every child, and Jupyter writes it into the notebook.
        return f"{type(self).__name__} (run this cell in JupyterLab to use it)"


class Notice(w.HTML):
    """A line for messages, which takes no room while it is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.say("")

    def say(self, text: str, kind: Literal["note", "warning", "error"] = "note") -> None:
        self.value = note(text, kind) if text else ""
        show(self, text)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an error from the block here. Jupyter would hide it in the log console."""
        self.say("")
        try:
            yield
        except Exception as error:
            self.say(error_line(error), "error")
