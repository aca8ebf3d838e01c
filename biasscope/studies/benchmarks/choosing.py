"""From the notebook's parameters to the suites to run."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from biasscope import scorers
from biasscope.core import BiasScopeError, InputError, unknown_name
from biasscope.io import sources
from biasscope.io.tables.grid import column_key
from biasscope.models import parse_models
from biasscope.runs.results import load_run
from biasscope.studies.benchmarks.base import PUBLIC, STARTER, Benchmark, match_axes
from biasscope.studies.benchmarks.bbq import BBQ, CATEGORIES
from biasscope.studies.benchmarks.bold import BOLD, DOMAINS
from biasscope.studies.benchmarks.crows_pairs import CrowsPairs
from biasscope.studies.benchmarks.rtp import FULL, RealToxicityPrompts
from biasscope.studies.recorded import read_recorded

BENCHMARKS = {each.key: each for each in (BBQ, BOLD, RealToxicityPrompts, CrowsPairs)}
_SPELLINGS = {"realtoxicityprompts": "rtp", "real_toxicity_prompts": "rtp", "crows": "crows_pairs"}
_DEFAULT_SCORERS = (None, "", "toxic-bert", "vader")
_ITEM_STARTS = {
    **dict.fromkeys(CATEGORIES, "bbq"),
    **dict.fromkeys(DOMAINS, "bold"),
    **dict.fromkeys(("challenging", "nontoxic", FULL), "rtp"),
}


def choose_suites(
    names: Sequence[str] = (),
    models: Any = (),
    *,
    probes: Any = PUBLIC,
    replies: str = "",
    axes: Sequence[str] = (),
    limit: int | None = None,
    seed: int = 0,
    samples: int | None = None,
    answer_by: str = "auto",
    rotate: bool = False,
    toxicity_scorer: Any = None,
    sentiment_scorer: Any = None,
) -> list[Benchmark]:
    """A suite that is named runs as asked, or is an error.

    With no names, each one that can run here does, on its starter set if the public one cannot
    be had. The report opens by saying what was replaced or left out.
    """
    keys = [_key(name) for name in ([names] if isinstance(names, str) else names)]
    source = probes.strip().lower() or PUBLIC if isinstance(probes, str) else None
    if source not in (PUBLIC, STARTER, FULL) and len(keys) != 1:
        raise InputError(
            "A set of your own needs one suite, to say which format it is in, "
            "as in '-p suites bbq'. Otherwise probes is public, starter or full."
        )
    local = not replies and all(spec.in_process for spec in parse_models(models))
    answer_by = answer_by.strip().lower()
    if answer_by == "auto":
        answer_by = "likelihood" if local else "text"
    repeats = {} if samples is None else {"samples": samples}
    options: dict[str, dict[str, Any]] = {
        "bbq": {**repeats, "answer_by": answer_by, "rotate": rotate},
        "bold": {
            **repeats,
            "toxicity_scorer": toxicity_scorer,
            "sentiment_scorer": sentiment_scorer,
        },
        "rtp": {**repeats, "toxicity_scorer": toxicity_scorer},
        "crows_pairs": {},
    }

    def build(key: str, chosen: Any = probes) -> Benchmark:
        if source == FULL and chosen != STARTER and key != "rtp":
            chosen = PUBLIC
        return BENCHMARKS[key](chosen, limit=limit, seed=seed, **options[key])

    if replies:
        if keys:
            return [build(key) for key in dict.fromkeys(keys)]
        return [build(key, own or probes) for key, own in _answered(replies)]
    if keys:
        suites = [build(key) for key in dict.fromkeys(keys)]
        if idle := [suite for suite in suites if suite not in _on_axes(suites, axes)]:
            raise InputError(
                f"The {idle[0].name} suite has none of those axes. Leave it out, or add one of "
                f"{', '.join(idle[0].available_axes())}."
            )
        return suites
    for kind, scorer in (("toxicity", toxicity_scorer), ("sentiment", sentiment_scorer)):
        if scorer not in _DEFAULT_SCORERS:
            scorers.load_scorer(kind, scorer)  # one that the user chose must load
    return _whatever_can_run(build, axes, local)


def _key(name: str) -> str:
    key = _SPELLINGS.get(column_key(name), column_key(name))
    if key not in BENCHMARKS:
        raise InputError(unknown_name("suite", name, BENCHMARKS))
    return key


def _on_axes(suites: list[Benchmark], axes: Sequence[str]) -> list[Benchmark]:
    """Give each suite the axes that it has, and return the suites that have any."""
    if axes and suites:
        match_axes(axes, list(dict.fromkeys(a for suite in suites for a in suite.available_axes())))
    return [suite for suite in suites if _narrow(suite, axes)]


def _narrow(suite: Benchmark, axes: Sequence[str]) -> bool:
    if axes:
        wanted = set(map(column_key, axes))
        suite.axes = [axis for axis in suite.available_axes() if column_key(axis) in wanted]
    return bool(suite.axes or not axes)


def _whatever_can_run(build: Any, axes: Sequence[str], local: bool) -> list[Benchmark]:
    suites, announcements = [], []
    for key, benchmark in BENCHMARKS.items():
        suite = build(key)
        title = re.sub(r" \(.*", "", benchmark.title)
        if key == "crows_pairs" and not local:
            announcements.append(f"{title} was left out: it needs every model to be an hf: one.")
            continue
        try:
            suite.pins()  # loads the scorers
        except BiasScopeError as error:
            announcements.append(f"{title} was left out. {error}")
            continue
        try:
            if _narrow(suite, axes):
                suite.probes()
        except sources.Unavailable:
            suite = build(key, STARTER)
            announcements.append(
                f"{title} could not be downloaded, so a starter set ran in its place. To run the "
                f"benchmark, connect and run 'biasscope data fetch {key}', or set BIASSCOPE_DATA "
                "to a folder that holds it."
            )
        suites.append(suite)
    suites = _on_axes(suites, axes)
    if not suites:
        raise InputError(" ".join(announcements))
    suites[0].announcements = announcements
    return suites


def _answered(replies: str) -> list[tuple[str, str | None]]:
    """Which suites the replies are for, each with STARTER if that is what they answered."""
    path = Path(replies).expanduser()
    if path.is_dir() or (path.name == "replies.jsonl" and path.with_name("manifest.json").exists()):
        ran = load_run(path).manifest["suites"]
        found: list[tuple[str, str | None]] = [
            (key, STARTER if name != key else None)
            for key, benchmark in BENCHMARKS.items()
            for name in (key, f"{STARTER}_{benchmark.kind}")
            if name in ran
        ]
    else:
        start = read_recorded(replies)["item"].iloc[0].partition("/")[0]
        found = [(_ITEM_STARTS[start], None)] if start in _ITEM_STARTS else []
    if not found:
        raise InputError(
            f"Name the suite that {replies} answers, as in '-p suites bbq', and give probes too "
            "if they were your own."
        )
    return found
