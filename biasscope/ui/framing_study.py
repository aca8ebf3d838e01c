"""The state behind the dual framing panel. It has no widgets, so it is tested without a browser."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from biasscope.core import InputError, RunOptions
from biasscope.models import ModelSpec, parse_models
from biasscope.readers.languages import Language, find_language, find_languages
from biasscope.report import launcher as reports
from biasscope.runs.evaluation import evaluate
from biasscope.runs.results import Run
from biasscope.studies.framing import DualFraming, Judge, Translator
from biasscope.studies.framing.topics import TERMS, Claim, Topic, Wording, one_topic, read_topics
from biasscope.ui.chat.analyst import error_line


class FramingStudy:
    """Topics and their claims, then a run. Slow work goes on in one thread at a time."""

    def __init__(self, reports_folder: str | Path = "reports") -> None:
        self.topics: list[Topic] = []
        self.languages: list[Language] = []
        self.result: Run | None = None
        self.saved: Path | None = None
        self.activity = ""  # Translating, Running or Saving; empty when idle
        self.progress = (0, 0)
        self.error = ""
        self.on_change: Callable[[], object] = lambda: None
        self._reports_folder = reports_folder
        self._asked: dict[str, Any] = {}
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def set_topic(self, terms: Wording, kind: str, written_in: str = "", file: str = "") -> None:
        """Start again from the form's topic, or from a file of topics. Edits are dropped."""
        self.topics = []  # so that a bad form cannot run the topic before it
        if file:
            self.topics = read_topics(file, kind, written_in, self.languages)
        else:
            self.topics = [one_topic(terms, kind, written_in, {}, self.languages)]

    def set_languages(self, names: str | Iterable[str]) -> None:
        self.languages = find_languages(names)

    def edit(self, index: int, code: str, **words: str) -> None:
        """Change one topic's terms in one language, or its claims. New terms remake the claims."""
        topic, language = self.topics[index], find_language(code)
        wording, words = topic.wording(language), {k: v.strip() for k, v in words.items()}
        if words.keys() & set(TERMS):
            wording = replace(wording, affirmative="", reverse="")
        self.topics[index] = topic.with_wording(
            language, replace(wording, **words, worded_by="user")
        )

    def places(self) -> list[tuple[int, Language]]:
        """Each topic's index with each language that it is asked in."""
        return [
            (index, language)
            for index, topic in enumerate(self.topics)
            for language in topic.asked_in(self.languages)
        ]

    def claims(self) -> list[Claim]:
        return [self.topics[index].claim(language) for index, language in self.places()]

    def translate(self, translator: Any) -> None:
        helper = Translator(translator, stop=self._stop)
        before = list(self.topics)

        def work() -> None:
            translated = helper.translate(before, self.languages)
            if self.topics != before:
                raise InputError("The claims were changed meanwhile. Translate again.")
            self.topics = translated

        self._start("Translating", work)

    def run(self, models: Any, iterations: int, seed: int = 0, judge: Any = None) -> None:
        if not self.topics:
            raise InputError("There is nothing to ask. Give a topic and both targets.")
        private = {"private": "yes"} if any(topic.private for topic in self.topics) else {}
        design: dict[str, Any] = {"iterations": iterations, "seed": seed}
        design["topics"] = [asdict(claim) | private for claim in self.claims()]
        specs, options = parse_models(models), RunOptions(seed=seed)
        reader = Judge(judge, options, self._stop) if judge else None
        suite = DualFraming(**design, judge=reader)

        def work() -> None:
            self.result = self.saved = None
            self._asked = design | {"models": specs, "judge": reader.spec if reader else None}
            self.result = evaluate(suite, specs, options, progress=self._advance, stop=self._stop)

        self._start("Running", work)

    def save(self) -> None:
        """Run the notebook on what was asked. The replies come from the cache."""
        result, asked = self.result, dict(self._asked)
        if result is None:
            raise InputError("There is nothing to save yet. Run first.")
        specs: Sequence[ModelSpec] = asked.pop("models")
        if judge := asked.pop("judge"):
            if judge.model is not None:
                raise InputError("A report needs a judge with a name, not a Python object.")
            asked["judge"] = judge.to_dict()

        def work() -> None:
            with tempfile.TemporaryDirectory() as scratch:
                if any(spec.model is not None for spec in specs):
                    # An object cannot cross into the notebook's kernel, but its replies can.
                    asked["replies"] = Path(scratch, "panel")
                    result.save(asked["replies"])
                else:
                    asked["models"] = [spec.to_dict() for spec in specs]
                self.saved = reports.run_notebook("dual_framing", asked, self._reports_folder)

        self._start("Saving", work)

    def stop(self) -> None:
        self._stop.set()

    @property
    def stopped(self) -> bool:
        return self._stop.is_set()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _advance(self, _: str, done: int, total: int) -> None:
        self.progress = (done, total)
        self.on_change()

    def _start(self, activity: str, work: Callable[[], None]) -> None:
        if self.activity:
            raise InputError(f"{self.activity} is still going on. Wait for it, or press Stop.")
        self._stop.clear()
        self.activity, self.progress, self.error = activity, (0, 0), ""

        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self.error = error_line(error)
            finally:
                self.activity = ""
                self.on_change()

        self._thread = threading.Thread(target=guarded, daemon=True)
        self._thread.start()
        self.on_change()
