"""A list of turns on screen. Each has its own widget, so old ones are never sent again."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import ipywidgets as w

from biasscope.report.views.text import escape
from biasscope.ui.base import styled
from biasscope.ui.chat import Turn
from biasscope.ui.chat.markup import turn_html


class Transcript(w.Box):
    def __init__(self, while_empty: str = "") -> None:
        self._empty = w.HTML(f'<div class="bs-empty bs-muted">{escape(while_empty)}</div>')
        self._list = styled(w.Box([self._empty]), "bs-turns")
        self._views: dict[Turn, w.HTML] = {}
        super().__init__([self._list])
        styled(self, "bs-transcript")

    def has(self, turn: Turn) -> bool:
        return turn in self._views

    def draw(self, turns: Sequence[Turn], changed: Collection[Turn]) -> None:
        gone, self._views = self._views, {}
        for turn in turns:
            if (view := gone.pop(turn, None)) is None:
                view = w.HTML(turn_html(turn), layout=self._empty.layout, style=self._empty.style)
            elif turn in changed:
                view.value = turn_html(turn)
            self._views[turn] = view
        self._list.children = tuple(self._views.values()) or (self._empty,)
        for view in gone.values():
            view.close()
