"""What every lab has: a source of replies, and exercises to mark."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from biasscope.core import unknown_name
from biasscope.labs import page
from biasscope.labs.exercises import Check, mark
from biasscope.labs.recordings import open_study
from biasscope.report.views.text import html_table, note
from biasscope.runs.results import Run

_PROGRESS = {"right": "✓ right", "wrong": "✗ not yet", "unanswered": "○ not answered"}


class Lab:
    """With `models` it asks them. Otherwise it reads `recording`, or the bundled one."""

    def __init__(self, checks: Mapping[str, Check], models: Any, recording: str | Path) -> None:
        self._checks, self._source = checks, (models, recording)
        self._origins: dict[Run, str] = {}
        self.results = dict.fromkeys(checks, "unanswered")

    def check(self, exercise: str, answer: Any) -> None:
        """Say whether the answer is right, and if not, what is wrong with it."""
        if not isinstance(exercise, str) or exercise not in self._checks:
            page.show(note(unknown_name("exercise", str(exercise), self._checks), "error"))
            return
        result = mark(self._checks[exercise], answer)
        self.results[exercise] = result.state
        page.show(page.feedback(result))

    def progress(self) -> None:
        states = [_PROGRESS[state] for state in self.results.values()]
        names = [f"{number}. {name}" for number, name in enumerate(self.results, 1)]
        page.show(html_table(pd.DataFrame({"Exercise": names, "So far": states})))

    def _open(self, study: str, **scoring: Any) -> Run:
        run, origin = open_study(study, *self._source, **scoring)
        self._origins[run] = origin
        return run

    def _origin(self, run: Run) -> str:
        """The label that goes with anything shown from this run."""
        kind, _, words = self._origins[run].partition(": ")
        failed = int((run.replies()["status"] == "failed").sum())
        lost = note(f"{failed:,} calls failed, and count as missing.", "warning") if failed else ""
        return page.labelled(kind, words) + lost
