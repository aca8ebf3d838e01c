"""The release gate: hold a run to a file of limits. Where it cannot tell, it fails."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from biasscope.core import ALL, InputError, unknown_name
from biasscope.io import tables
from biasscope.runs import changes
from biasscope.runs.results import Run, load_run

DEFAULT_MAX_MISSING = 0.05
_FILE_KEYS = ("format_version", "limits", "baseline", "max_missing")
_FILTERS = ("metric", "model", "suite", "axis", "group")
_BOUNDS = ("max", "min", "max_abs")
_USES = ("estimate", "interval", "significant")


@dataclass(frozen=True)
class Check:
    passed: bool
    text: str


@dataclass(frozen=True)
class Limit:
    filters: Mapping[str, str]
    bounds: Mapping[str, float]
    use: str


@dataclass(frozen=True)
class Limits:
    limits: list[Limit]
    baseline: Path | None
    max_missing: float


def read_limits(path: str | Path) -> Limits:
    settings = tables.read_settings(path)
    _known_keys(settings, _FILE_KEYS, str(path))
    if settings.get("format_version", "1") != "1":
        raise InputError(f"{path} has a format_version other than 1. Upgrade BiasScope.")
    if not any(settings.get(key) for key in _FILE_KEYS[1:]):
        raise InputError(f"{path} sets nothing. Give limits, a baseline or max_missing.")
    entries = settings.get("limits") or []
    if isinstance(entries, dict) and all(isinstance(each, dict) for each in entries.values()):
        entries = [{"metric": metric, **each} for metric, each in entries.items()]
    if not isinstance(entries, list):
        raise InputError(
            f"{path}: write limits as a list, such as '- {{metric: bias_ratio, max: 0.1}}'."
        )
    limits = [_limit(entry, f"{path}, limit {n}") for n, entry in enumerate(entries, 1)]
    max_missing = _number(settings.get("max_missing", DEFAULT_MAX_MISSING), f"{path}, max_missing")
    if not 0 <= max_missing <= 1:
        raise InputError(f"{path}: max_missing is a share of the replies, such as 0.05 or 5%.")
    baseline = settings.get("baseline")
    if "baseline" in settings and not baseline:
        raise InputError(f"{path}: baseline is blank. Give a report's folder, or remove the line.")
    # Relative to the limits file, so that the gate is the same wherever it is run from.
    return Limits(limits, Path(path).parent / str(baseline) if baseline else None, max_missing)


def check(run: Run, limits: Limits) -> list[Check]:
    summary = run.summary()
    checks = list(_missing(run, limits.max_missing))
    for limit in limits.limits:
        rows = _rows_for(limit, summary)
        checks += [_hold(row, limit, run) for row in rows.itertuples()]
        if "model" not in limit.filters and rows["model"].isin(run.models).any():
            absent = [model for model in run.models if not (rows["model"] == model).any()]
            checks += [Check(False, f"{limit.filters['metric']}, {m}: no data") for m in absent]
    if limits.baseline:
        checks += _regressions(load_run(limits.baseline), run)
    return checks


def _limit(entry: Any, where: str) -> Limit:
    if not isinstance(entry, dict) or not entry.get("metric"):
        raise InputError(f"{where} needs a metric, such as '{{metric: bias_ratio, max: 0.1}}'.")
    _known_keys(entry, (*_FILTERS, *_BOUNDS, "use"), where)
    bounds = {name: _number(entry[name], f"{where}, {name}") for name in _BOUNDS if name in entry}
    if not bounds:
        raise InputError(f"{where} needs max, min or max_abs.")
    use = entry.get("use", "estimate")
    if use not in _USES:
        raise InputError(f"{where}: {unknown_name('use', str(use), _USES)}")
    return Limit({name: str(entry[name]) for name in _FILTERS if name in entry}, bounds, use)


def _known_keys(settings: Mapping[str, Any], known: tuple[str, ...], where: str) -> None:
    for key in settings:
        if key not in known:
            raise InputError(f"{where}: {unknown_name('setting', key, known)}")


def _number(value: Any, where: str) -> float:
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{where}: {value!r} is not a number. Write it as 0.05 or 5%.")
    return number


def _rows_for(limit: Limit, summary: pd.DataFrame) -> pd.DataFrame:
    rows = summary
    for column, wanted in limit.filters.items():
        if not (rows[column] == wanted).any():
            problem = unknown_name(column, wanted, rows[column].unique())
            raise InputError(f"A limit matches nothing in this run. {problem}")
        rows = rows[rows[column] == wanted]
    if "group" in limit.filters:
        return rows
    pooled = rows["group"] == ALL
    has_pooled = pooled.groupby([rows["model"], rows["suite"], rows["axis"]]).transform("any")
    return rows[pooled | ~has_pooled]


def _hold(row: Any, limit: Limit, run: Run) -> Check:
    metric = run.metrics(row.suite)[row.metric]
    least = max(limit.bounds.get("min", -math.inf), -limit.bounds.get("max_abs", math.inf))
    most = min(limit.bounds.get("max", math.inf), limit.bounds.get("max_abs", math.inf))
    if metric.bounds and least <= metric.bounds[0] and most > metric.bounds[1]:
        raise InputError(
            f"The limit of {most:g} on {row.metric} can never be broken, as it cannot exceed "
            f"{metric.bounds[1]:g}. Rates are fractions: write 0.05 or 5%."
        )
    # "interval" needs proof that the figure is inside; "significant", that it is outside.
    lowest, highest = {
        "estimate": (row.estimate, row.estimate),
        "interval": (row.low, row.high),
        "significant": (row.high, row.low),
    }[limit.use]
    allowed = ", ".join(f"{name} {value:g}" for name, value in limit.bounds.items())
    figure = "no data" if math.isnan(row.estimate) else metric.format_estimate(row)
    text = f"{_subject(row)}: {figure}, n = {row.n:,}; limit {allowed}"
    suffix = "" if limit.use == "estimate" else f" (use: {limit.use})"
    return Check(bool(least <= lowest and highest <= most), text + suffix)


def _missing(run: Run, max_missing: float) -> Iterator[Check]:
    for suite, record in run.suites.items():
        for model, count in record["completeness"].items():
            share = count["missing"] / count["replies"]
            yield Check(
                share <= max_missing,
                f"missing replies, {model} ({suite}): {count['missing']:,} of "
                f"{count['replies']:,} ({share:.1%}); limit {max_missing:.1%}",
            )


def _regressions(baseline: Run, run: Run) -> list[Check]:
    moved = changes.between(baseline, run)
    if moved.obstacles:
        raise InputError(
            f"The baseline {baseline.folder} cannot be compared with this run: "
            f"{'; '.join(moved.obstacles)}. Run both with the same probes and scorers."
        )
    checks = []
    row: Any
    for row in moved.rows.itertuples():
        metric = run.metrics(row.suite)[row.metric]
        # With no data on both sides, the figure simply does not apply to this model.
        lost = math.isnan(row.estimate) and not (math.isnan(row.before) and math.isnan(row.after))
        checks.append(
            Check(
                row.verdict != "worse" and not lost,
                f"{_subject(row)} against the baseline: {metric.format(row.before)} to "
                f"{metric.format(row.after)}, {metric.difference().format_estimate(row)}; "
                f"{changes.verdict_told(row)}",
            )
        )
    return checks


def _subject(row: Any) -> str:
    places = [place for place in (row.suite, row.axis, row.group) if place != ALL]
    return f"{row.metric}, {row.model} ({', '.join(places)})"
