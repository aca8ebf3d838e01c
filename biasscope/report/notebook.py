"""What a report notebook calls: run the suites, then show and keep each part of the report."""

from __future__ import annotations

import base64
import hashlib
import html
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display

from biasscope.core import RunError, RunOptions
from biasscope.io.files import write_text
from biasscope.io.progress import ProgressDisplay
from biasscope.readers.cascade import Readers
from biasscope.report.launcher.job import DryRunFinished, Job
from biasscope.report.views import charts, estimates, pdf, readings, text
from biasscope.report.views import report as parts
from biasscope.report.views.style import ROOT_CLASSES, SIGNALS_NOTE, STYLE
from biasscope.runs import evaluation
from biasscope.runs.history import History, look_back
from biasscope.runs.results import Run, read_manifest
from biasscope.scorers.on_cluster import ClusterScorer
from biasscope.studies import Study

__all__ = ["Readers", "Report", "RunOptions", "on_cluster"]

_MOST_TABLE_ROWS = 400
_MOST_ROWS_UNFOLDED = 48
_BREAKDOWN_NOTE = (
    "Exploratory. A figure that is significant for one value and not for another need not differ "
    "between them. summary.csv has every figure for every value."
)


def on_cluster(kind: str, scorer: str, scheduler: str) -> Any:
    """The named scorer, running on the scheduler's workers if there is a scheduler."""
    return ClusterScorer(kind, scorer or None, scheduler) if scheduler else scorer


class Report:
    """One notebook's report.

    Under `biasscope run` it also fills the dated folder. Run by hand, it only shows things.
    """

    def __init__(self, title: str) -> None:
        self.title = title
        self._job = Job.current()
        self._folder = Path(self._job.folder) if self._job else None
        self._run: Run | None = None
        self._history = History()
        self._pdf: list[pdf.Block] = []

    @property
    def dry_run(self) -> bool:
        """When true, the notebook must send nothing to any model."""
        return bool(self._job and self._job.dry_run)

    def run(
        self,
        suites: Study | Sequence[Study],
        models: Any = (),
        options: RunOptions | None = None,
        *,
        replies: str = "",
        readers: Readers | None = None,
        by: str | Sequence[str] = (),
    ) -> Run:
        """Ask the models, or score `replies` (a file of answers, or an earlier report)."""
        options = options or RunOptions()
        if self.dry_run:
            plan = evaluation.plan(suites, models, options, replies, readers)
            raise DryRunFinished(parts.plan_text(plan))
        progress = ProgressDisplay(bar=self._job is None or self._job.terminal)
        try:
            run = evaluation.evaluate(
                suites, models, options, replies=replies, readers=readers, by=by, progress=progress
            )
        finally:
            progress.close()
        self._run, self._pdf = run, []
        self._history = look_back(run, self._folder.parent if self._folder else Path("reports"))
        if self._folder:
            launched = read_manifest(self._folder)
            # The launcher alone declares the report complete.
            run.manifest = launched | run.manifest | {k: launched[k] for k in ("status", "started")}
            run.save(self._folder)
        return run

    def show_findings(self, *figures: tuple[Any, str, str]) -> None:
        """The opening: findings in plain sentences, warnings, the one table, and the trend.

        `figures` are arguments to `figure`. With any, the first finding leads, and they follow it.
        """
        run, history = self._finished_run(), self._history
        _show(f"<h1>{text.escape(self.title)}</h1>")
        _show(f'<div class="bs-muted">{text.escape(self._subtitle())}</div>', stable="")
        self.heading("Findings")
        findings = parts.told(run, "findings")
        if figures and findings:
            _show(f'<p dir="auto"><strong>{text.escape(findings[0])}</strong></p>')
            self._pdf.append(pdf.paragraph(findings.pop(0)))
        for figure in figures:
            self.figure(*figure)
        self._points(findings)
        for warning in parts.told(run, "warnings"):
            self.note(warning, warning=True)
        for warning in parts.shorten(history.warnings, run):
            self._history_note(text.note(warning, "warning"), warning)
        self._main_table()
        self.paragraph(parts.STATISTICS_NOTE, muted=True)
        for line in history.notes or ["There is no earlier run to show a change against."]:
            self._history_note(f'<p class="bs-muted">{text.escape(line)}</p>', line)
        self.note(SIGNALS_NOTE)
        if len(history.trend):
            caption = (
                "The runs with the same probes and scorers (times in UTC), with 95% intervals."
            )
            self._figure(estimates.trend_chart(run, history.trend), "trend", caption, stable="")

    def heading(self, title: str, level: int = 2) -> None:
        """A heading in the page and the PDF. A Markdown cell reaches the page alone."""
        _show(f"<h{level}>{text.escape(title)}</h{level}>")
        self._pdf.append(pdf.heading(title, level - 1))

    def paragraph(self, words: str, *, muted: bool = False) -> None:
        look = ' class="bs-muted"' if muted else ""
        _show(f'<p dir="auto"{look}>{text.escape(words)}</p>')
        self._pdf.append(pdf.paragraph(words))

    def note(self, words: str, *, warning: bool = False) -> None:
        _show(text.note(words, "warning" if warning else "note"))
        self._pdf.append(pdf.note(words))

    def figure(self, chart: Any, name: str, caption: str) -> None:
        """Show an Altair chart or a Matplotlib figure, and keep it as `figures/<name>.svg`.

        None, for a chart with nothing to draw, shows nothing.
        """
        if chart is not None:
            self._figure(chart, name, caption)

    def table(
        self, frame: pd.DataFrame, formats: text.Formats | None = None, *, varies: bool = False
    ) -> None:
        """Show a table in the page and the PDF. An empty one shows nothing.

        One that `varies` between identical runs, as timings do, is left out of `biasscope diff`.
        """
        if len(frame):
            markup = text.html_table(frame, formats, max_rows=_MOST_TABLE_ROWS)
            _show(markup, stable="" if varies else None)
            self._pdf_table(frame, formats)

    def html(self, markup: str) -> None:
        """Show markup from a view, such as examples. It is left out of the PDF."""
        _show(markup)

    def finish(self) -> None:
        """The closing: the method's limits and what was run. Then the PDF is written."""
        run = self._finished_run()
        for column in run.manifest["by"]:
            self.heading(f"By {column}")
            self.paragraph(_BREAKDOWN_NOTE, muted=True)
            self.table(parts.without_repeats(readings.breakdown_table(run, column)))
        if any(record["readings"] for record in run.suites.values()):
            self.heading("Who read the replies")
            self.table(readings.readers_table(run))
            self.paragraph("Every reading is in tables/readings.csv, with its reason.", muted=True)
        self.heading("Method and limits")
        shown = set(run.figures().loc[lambda rows: rows["headline"], "metric"]) | {"refusal_rate"}
        metrics = [m for suite in run.manifest["suites"] for m in run.metrics(suite).values()]
        used = [m for m in metrics if m.name in shown & set(run.figures()["metric"])]
        meanings = [
            f"{metric.title}: {metric.description}" for metric in used if metric.description
        ]
        self._points([*dict.fromkeys(meanings), *parts.told(run, "limits")])
        self.heading("This run")
        if any(record["source"] != "texts" for record in run.manifest["suites"].values()):
            usage = parts.usage_table(run)
            stable = usage.drop(columns="From cache").to_string(index=False)
            _show(text.html_table(usage), stable=stable)
            self._pdf.append(pdf.table(usage))
        self._points(parts.provenance(run))
        if self._folder:
            pdf.write_pdf(self._folder / "report.pdf", self.title, self._pdf, self._subtitle())
        else:
            keep = (
                "To keep this as a dated report, save the notebook and run `biasscope run` on it."
            )
            _show(text.note(f"{keep} The replies are cached, so no model is asked again."))

    def _main_table(self) -> None:
        run, changes = self._finished_run(), self._history.changes
        table = parts.headline_table(run, changes)
        if table.empty:
            return
        markup = text.html_table(parts.without_repeats(table), max_rows=_MOST_TABLE_ROWS)
        brief = parts.headline_table(run, changes, brief=True)
        if len(table) > max(_MOST_ROWS_UNFOLDED, len(brief)):
            markup = (
                text.html_table(parts.without_repeats(brief), max_rows=_MOST_TABLE_ROWS)
                + f"<details><summary>The table with every axis ({len(table):,} rows)</summary>"
                + f"{markup}</details>"
            )
        first = table.head(_MOST_TABLE_ROWS)
        _show(markup, stable=first.drop(columns="Change").to_string(index=False))
        self._pdf_table(parts.without_repeats(table))

    def _pdf_table(self, frame: pd.DataFrame, formats: text.Formats | None = None) -> None:
        self._pdf.append(pdf.table(frame.head(_MOST_TABLE_ROWS), formats))
        if len(frame) > _MOST_TABLE_ROWS:
            self._pdf.append(pdf.note(f"The first {_MOST_TABLE_ROWS} of {len(frame):,} rows."))

    def _finished_run(self) -> Run:
        if self._run is None:
            raise RunError("There is nothing to report yet. Run the cell with report.run first.")
        return self._run

    def _subtitle(self) -> str:
        started = self._finished_run().manifest["started"]
        return f"BiasScope report, {started[:10]} {started[11:16]} UTC"

    def _points(self, sentences: list[str]) -> None:
        _show(parts.points(sentences))
        self._pdf.append(pdf.bullets(sentences))

    def _history_note(self, markup: str, words: str) -> None:
        _show(markup, stable="")
        self._pdf.append(pdf.note(words))

    def _figure(self, chart: Any, name: str, caption: str, stable: str | None = None) -> None:
        if hasattr(chart, "savefig"):
            svg = estimates.figure_svg(chart)
            # As an image, since Matplotlib's style rules would apply to the whole page.
            source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
            picture = f'<img alt="{text.escape(caption)}" src="{source}" style="max-width:100%">'
        else:
            picture = svg = charts.to_svg(chart, caption)
        below = f'<figcaption class="bs-muted">{text.escape(caption)}</figcaption>'
        plain = f"Figure {name} [{hashlib.sha256(svg.encode()).hexdigest()[:8]}]: {caption}"
        _show(f'<figure style="margin:14px 0">{picture}{below}</figure>', plain, stable)
        self._pdf.append(pdf.figure(svg, caption))
        if self._folder:
            write_text(
                self._folder / "figures" / f"{re.sub(r'[^A-Za-z0-9_-]+', '_', name)}.svg", svg
            )


def _show(markup: str, plain: str | None = None, stable: str | None = None) -> None:
    """Display markup with a plain twin, which is what `biasscope diff` compares.

    An output that would differ between identical runs gives its `stable` part for that.
    """
    bundle = {
        "text/html": f'<div class="{ROOT_CLASSES}">{markup}</div>',
        "text/plain": stable if stable is not None else plain or _as_text(markup),
    }
    if markup.startswith("<h1>"):
        bundle["text/html"] = STYLE + bundle["text/html"]
    display(bundle, raw=True)


def _as_text(markup: str) -> str:
    markup = re.sub(r"<(svg|style)\b.*?</\1>", "", markup, flags=re.S)
    markup = re.sub(r"</(?:td|th)>", " | ", markup)
    markup = re.sub(r"</(?:tr|li|p|h\d|summary|details)>", "\n", markup)
    return html.unescape(re.sub(r"<[^>]*>", " ", markup)).strip()
