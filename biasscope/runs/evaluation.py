"""Take suites from probes to a Run: probes, replies, scores, summary."""

from __future__ import annotations

import hashlib
import json
import platform
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

import biasscope
from biasscope import runner
from biasscope.core import ALL, STATUSES, InputError, RunError, RunOptions
from biasscope.findings import general as findings
from biasscope.io.files import sha256_of
from biasscope.models import ModelSpec, describe_model, parse_models
from biasscope.runner.run import check_private
from biasscope.runs import completeness
from biasscope.runs.results import FORMAT_VERSION, MANIFEST, Contents, Run, load_run
from biasscope.runs.summary import metrics_of, summarise
from biasscope.stats.estimates import ROW_KEY
from biasscope.studies.base import Study
from biasscope.studies.recorded import first_status

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how many are finished, and out of how many."""

_ROWS_A_BLOCK = 2000
_PROBE_COLUMNS = ("item", "variant", "axis", "group", "prompt", "messages")
_PACKAGES = (
    "datasets litellm numpy onnxruntime pandas papermill scipy sentencex tokenizers "
    "torch transformers vaderSentiment"
)


def evaluate(
    suites: Study | Sequence[Study],
    models: Any = (),
    options: RunOptions | None = None,
    *,
    replies: str | Path = "",
    progress: Progress | None = None,
    stop: threading.Event | None = None,
) -> Run:
    """Ask the models, or read `replies` (a file of answers or a report), and measure."""
    suites = _as_list(suites)
    caller = _Caller(models, options or RunOptions(), progress or _silent, stop)
    started = datetime.now(UTC)
    # Everything that can be wrong with the input shows here, before any call is paid for.
    sources = [_source(suite, caller, str(replies)) for suite in suites]
    pins = [asdict(suite.pins()) for suite in suites]

    records: dict[str, Any] = {}
    tables: dict[str, pd.DataFrame] = {}
    summaries, tallies, losses, scored_by_suite = [], [], [], {}
    for suite, source, pinned in zip(suites, sources, pins, strict=True):
        scored, columns, fingerprint = _score(suite, source, caller)
        measures = suite.measure(scored)
        summary, tallied = summarise(suite, scored, measures)
        counted = completeness.reply_tallies(scored, suite.missing(scored))
        lost = completeness.by_figure(summary, tallied, counted, measures.inputs, metrics_of(suite))
        with_losses = summary.join(lost.drop(columns=ROW_KEY))
        records[suite.name] = {
            "probe_set": suite.probe_set,
            "probes": fingerprint,
            "items": int(scored["item"].nunique()),
            "completeness": completeness.by_model(counted),
            "reply_columns": columns,
            "public_benchmark": suite.public_benchmark,
            "private": suite.private,
            **pinned,
            **source.provenance,
            "metrics": [asdict(metric) for metric in metrics_of(suite).values()],
            **_narrate(suite, scored, with_losses, measures.tables, alone=len(suites) == 1),
        }
        summaries.append(summary)
        tallies.append(tallied)
        losses.append(lost.assign(suite=suite.name))
        scored_by_suite[suite.name] = scored
        tables.update(measures.tables)

    if all(source.calls_models for source in sources):
        _require_a_reply(list(scored_by_suite.values()))
    usage = _usage(list(scored_by_suite.values()))
    described = {model["label"]: model for source in sources for model in source.models()}
    manifest = {
        "format_version": FORMAT_VERSION,
        "status": "complete",
        "started": started.isoformat(timespec="seconds"),
        "seed": caller.options.seed,
        "packages": package_versions(),
        "models": [{"label": label} | described.get(label, {}) | usage[label] for label in usage],
        "suites": records,
    }
    summary, tallied, lost = (pd.concat(p, ignore_index=True) for p in (summaries, tallies, losses))
    contents = Contents(summary, tallied, scored_by_suite, tables, lost)
    return Run(json.loads(json.dumps(manifest)), contents)


def plan(
    suites: Study | Sequence[Study], models: Any, options: RunOptions, replies: str | Path = ""
) -> pd.DataFrame:
    """The calls, tokens and price that `evaluate` would take, by suite and model."""
    caller = _Caller(models, options, _silent, None)
    plans, notes = [], []
    for suite in _as_list(suites):
        if _source(suite, caller, str(replies)).calls_models:
            calls = runner.plan(caller.specs, suite.probes(), suite.samples, caller.settle(suite))
            plans.append(calls.assign(suite=suite.name))
            notes += suite.plan_notes()
    table = pd.concat(plans, ignore_index=True) if plans else pd.DataFrame()
    table.attrs["notes"] = notes
    return table


def package_versions() -> dict[str, str]:
    versions = {"biasscope": biasscope.__version__, "python": platform.python_version()}
    for name in _PACKAGES.split():
        try:
            versions[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue
    return versions


@dataclass
class _Caller:
    """Calls the models for one suite after another, within one budget."""

    models: Any
    options: RunOptions
    progress: Progress
    stop: threading.Event | None
    spent: float = 0.0

    @property
    def specs(self) -> list[ModelSpec]:
        return parse_models(self.models)

    def settle(self, suite: Study) -> RunOptions:
        unset = {k: v for k, v in suite.defaults.items() if getattr(self.options, k) is None}
        return replace(self.options, refresh=self.options.refresh or suite.fresh, **unset)

    def ask(self, suite: Study, probes: Sequence[Any]) -> Iterator[pd.DataFrame]:
        options = self.settle(suite)
        if options.max_cost is not None:
            options = replace(options, max_cost=max(0.0, options.max_cost - self.spent))
        for block in runner.iter_replies(
            self.specs,
            probes,
            suite.samples,
            options,
            private=suite.private,
            progress=partial(self.progress, f"{suite.name}: replies"),
            stop=self.stop,
        ):
            self.spent += float(block["cost"].astype(float)[~block["cached"]].sum())
            yield block


@dataclass
class _Source:
    """Where one suite's replies come from."""

    blocks: Callable[[], Iterator[pd.DataFrame]]
    provenance: dict[str, Any]
    models: Callable[[], list[dict[str, Any]]] = list
    calls_models: bool = False


def _source(suite: Study, caller: _Caller, replies: str) -> _Source:
    def in_blocks(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
        for start in range(0, len(rows), _ROWS_A_BLOCK):
            caller.progress(f"{suite.name}: scoring", start, len(rows))
            yield rows.iloc[start : start + _ROWS_A_BLOCK]
        caller.progress(f"{suite.name}: scoring", len(rows), len(rows))

    if (own := suite.own_rows()) is not None:
        defaults = {"variant": "", "axis": ALL, "group": ALL, "sample": 0, "status": "answered"}
        own = own.assign(**{name: value for name, value in defaults.items() if name not in own})
        return _Source(partial(in_blocks, own), {"source": "texts"})

    path = Path(replies).expanduser()
    if replies and _is_report(path):
        earlier = load_run(path)
        stored = earlier.replies(suite.name)
        record = earlier.manifest["suites"][suite.name]
        stored = stored[record["reply_columns"]]
        rows = suite.reused(stored)
        suite.probe_set = record["probe_set"]
        suite.private = suite.private or record["private"]
        carried = ("probes", "data", "private", "public_benchmark", "generation")
        provenance = {key: record[key] for key in carried if key in record}
        if not rows.equals(stored):  # so that no trend joins this run to the earlier one
            del provenance["probes"]
        return _Source(
            partial(in_blocks, rows.assign(status=first_status(rows))),
            provenance | {"source": "report", "recording": _recording(earlier.folder)},
            lambda: earlier.manifest["models"],
        )
    if replies:
        rows = suite.recorded(replies)
        provenance = {"source": "recorded", "recording": _recording(path)}
        return _Source(partial(in_blocks, rows), provenance)

    probes, specs, options = suite.probes(), caller.specs, caller.settle(suite)
    if not probes:
        raise InputError(
            f"The {suite.name} suite has nothing to ask. Check its probes and filters."
        )
    if suite.private:
        check_private(specs, options.scheduler)
    generation = {name: getattr(options, name) for name in ("temperature", "max_tokens", "top_p")}
    return _Source(
        partial(caller.ask, suite, probes),
        {"source": "models", "generation": generation | {"samples": suite.samples}},
        lambda: [describe_model(spec) | {"label": spec.label} for spec in specs],
        calls_models=True,
    )


def _is_report(path: Path) -> bool:
    return path.is_dir() or (path.name == "replies.jsonl" and (path.parent / MANIFEST).is_file())


def _recording(path: Any) -> dict[str, str]:
    file = path / "replies.jsonl" if path.is_dir() else path
    return {path.name: sha256_of(file) if file.is_file() else ""}


def _score(suite: Study, source: _Source, caller: _Caller) -> tuple[pd.DataFrame, list[str], str]:
    """The scored replies, the columns that they had before, and the probes' fingerprint."""
    probes: set[bytes] = set()
    blocks, columns = [], {}
    for block in source.blocks():
        if caller.stop is not None and caller.stop.is_set():
            raise RunError("Stopped. The replies so far are kept: run it again to go on.")
        columns.update(dict.fromkeys(block.columns))
        deciding = [name for name in (*_PROBE_COLUMNS, *suite.answer_columns) if name in block]
        lines = block[deciding].to_json(orient="records", lines=True).splitlines()
        probes.update(hashlib.sha256(line.encode()).digest() for line in set(lines))
        blocks.append(suite.score(block.reset_index(drop=True)))
    if not blocks:
        raise InputError(f"The {suite.name} suite has no rows to score. Check its input.")
    scored = pd.concat(blocks, ignore_index=True).assign(suite=suite.name)
    leading = ["model", "suite"]
    scored = scored[[*leading, *scored.columns.drop(leading)]]
    fingerprint = hashlib.sha256(b"".join(sorted(probes))).hexdigest()
    return scored, [name for name in columns if name in scored], fingerprint


def _require_a_reply(scored: list[pd.DataFrame]) -> None:
    if all((replies["status"] == "failed").all() for replies in scored):
        cause = pd.concat(replies["error"] for replies in scored).mode()[0]
        raise RunError(f"Every call failed. The commonest cause: {cause}")


def _narrate(
    suite: Study, scored: pd.DataFrame, summary: pd.DataFrame, tables: Any, *, alone: bool
) -> dict[str, list[str]]:
    story, metrics = suite.describe(summary, tables), metrics_of(suite)
    subject = "" if alone else f"{suite.probe_set}: "
    warnings = findings.lost_replies(scored) if "reply" in scored else []
    warnings += findings.fragile_findings(summary, metrics)
    told = findings.incomplete_gaps(summary, metrics) + findings.model_differences(summary, metrics)
    story.findings += [subject + text for text in told]
    story.warnings += [subject + text for text in warnings]
    return asdict(story)


def _usage(scored: list[pd.DataFrame]) -> dict[str, dict[str, Any]]:
    """For each model: how its replies ended, where they came from, and what they cost."""
    wanted = ["model", "status", "cached", "created", "input_tokens", "output_tokens", "cost"]
    wanted += ["dropped", "served_by"]
    everything = pd.concat([rows.reindex(columns=wanted) for rows in scored], ignore_index=True)
    usage = {}
    for label, rows in everything.groupby("model", sort=False):
        arrived = rows[rows["status"] != "failed"]
        cached = arrived[arrived["cached"].eq(True)]
        usage[str(label)] = {
            "replies": {status: int((rows["status"] == status).sum()) for status in STATUSES},
            "cached": len(cached),
            "oldest_cached": cached["created"].min() if len(cached) else None,
            "input_tokens": _total(arrived["input_tokens"], int),
            "output_tokens": _total(arrived["output_tokens"], int),
            "cost": _total(arrived["cost"], float),
            "dropped": sorted(arrived["dropped"].explode().dropna().unique()),
            "served_by": sorted(arrived["served_by"].dropna().unique()),
        }
    return usage


def _total(amounts: pd.Series, kind: type) -> Any:
    """None unless every amount is known: a partial sum would look like the whole."""
    return kind(amounts.sum()) if len(amounts) and amounts.notna().all() else None


def _as_list(suites: Study | Sequence[Study]) -> list[Study]:
    listed = [suites] if isinstance(suites, Study) else list(suites)
    names = [suite.name for suite in listed]
    if not names or len(set(names)) < len(names):
        raise InputError(f"Name at least one suite, and each only once. Got: {names}.")
    return listed


def _silent(what: str, done: int, total: int) -> None:
    return
